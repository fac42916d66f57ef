#include "core/amend/amend.hpp"

#include <gtest/gtest.h>

#include "core/top_k_reference.hpp"

namespace itemsets::testing {
namespace {

// Some segments count in tenths, so that the window's unit can change.
Bytes value_in_units(const std::vector<Lines>& parts) {
  Bytes bytes{format_version};
  for (const Lines& part : parts)
    if (!part.empty()) write_plain_segment(batch_of(part, part.size() % 7 == 0 ? 1 : 0), bytes);
  return bytes;
}

Answer answer_of(const Bytes& bytes, const Scope& scope, Goal goal) {
  const Value value(bytes);
  goal.min_utility = std::max<Utility>((goal.min_utility - 1) * powers_of_ten[value.decimals()], 1);
  Miner miner;
  miner.load(value, scope);
  return miner.search(goal);
}

// Adds, removes or alters a basket, or gives one a line in a second segment.
void change(Random& random, const Shop& shop, Lines& part) {
  const int64_t victim = part.empty() ? 0 : part[random() % part.size()].basket;
  const int kind = between(random, 0, 3);
  if (kind == 0) std::erase_if(part, [&](const Line& line) { return line.basket == victim; });
  const int64_t basket = kind == 1   ? victim
                         : kind == 2 ? between(random, 1000, 1100)
                                     : between(random, 0, 100);
  for (int lines = kind == 0 ? 0 : between(random, 1, 3); lines > 0; --lines)
    part.push_back({basket, between(random, 0, shop.items), between(random, -100, 200)});
}

TEST(Amend, GivesTheMinersAnswerOrNone) {
  const WithThreads threads(2);
  int answered = 0;
  int unlike_before = 0;
  constexpr int rounds = 3000;
  for (int seed = 0; seed < rounds; ++seed) {
    Random random(seed);
    const Shop shop = random_shop(random, 7);
    std::vector<Lines> parts(5);
    for (int part = 0; part < 5; ++part) parts[part] = random_lines(random, shop, 4, 4 * part);
    if (chance(random, 20)) change(random, shop, parts[0]);
    Scope scope{.min_size = static_cast<uint32_t>(between(random, 1, 2)), .containing = {}, .excluding = {}};
    if (chance(random, 30)) scope.max_size = between(random, 2, 3);
    if (chance(random, 15)) scope.containing = {"1"};
    if (chance(random, 15)) scope.excluding = {"0"};
    Goal goal{static_cast<uint64_t>(between(random, 1, 20)), static_cast<uint64_t>(between(random, 1, 3)),
              chance(random, 20) ? between(random, 2, 50) : 1, chance(random, 5), chance(random, 30)};
    Answer before = answer_of(value_in_units(parts), scope, goal);

    const Bytes gone = value_in_units({parts[0], parts[1]});
    change(random, shop, parts[0]);
    if (chance(random, 20)) change(random, shop, parts[1]);
    const Bytes come = value_in_units({parts[0], parts[1]});
    const Bytes bytes = value_in_units(parts);
    const Value window(bytes);
    const Utility unit = powers_of_ten[before.decimals];
    for (Itemset& itemset : before.itemsets)
      itemset.utility = (itemset.utility * powers_of_ten[window.decimals()] + unit - 1) / unit;
    const Answer expected = answer_of(bytes, scope, goal);
    goal.min_utility = std::max<Utility>((goal.min_utility - 1) * powers_of_ten[window.decimals()], 1);
    const std::optional<Answer> answer = amended({before, Value(gone), Value(come)}, window, scope, goal);
    if (!answer) continue;

    ++answered;
    unlike_before += found_in(before) != found_in(expected) ? 1 : 0;
    ASSERT_EQ(found_in(*answer), found_in(expected)) << "seed " << seed;
    if (expected.itemsets.empty()) continue;
    ASSERT_EQ(std::tie(answer->basket_count, answer->total_utility, answer->decimals),
              std::tie(expected.basket_count, expected.total_utility, expected.decimals))
        << "seed " << seed;
    for (const Itemset& itemset : expected.itemsets)
      for (const ItemId item : itemset.items)
        ASSERT_EQ(answer->item_supports[answer->item_names.find(expected.item_names[item]).value()],
                  expected.item_supports[item])
            << "seed " << seed;
  }
  EXPECT_GT(answered, rounds / 3);
  EXPECT_GT(unlike_before, rounds / 6);
}

}  // namespace
}  // namespace itemsets::testing
