#include <gtest/gtest.h>

#include <deque>
#include <set>

#include "core/support.hpp"

namespace itemsets::testing {
namespace {

// Texts of few letters, zero and high bytes among them, many of which begin as another does.
std::vector<std::string> random_texts(Random& random, int count, size_t longest) {
  std::vector<std::string> texts{std::string(between(random, 0, static_cast<int>(longest)), 'p')};
  const int shared = chance(random, 50) ? 0 : static_cast<int>(texts[0].size());
  while (std::ssize(texts) < count) {
    std::string text = texts[random() % texts.size()];
    text.resize(between(random, shared, static_cast<int>(text.size())));
    for (int added = between(random, 0, 9); added > 0 && text.size() < longest; --added)
      text += std::string_view("\0a\xFF", 3)[random() % 3];
    texts.push_back(text);
  }
  return texts;
}

void expect_ranked(const Names& names) {
  std::set<Name> distinct;
  Dictionary dictionary(names.kind());
  for (size_t index = 0; index < names.size(); ++index) {
    ASSERT_EQ(dictionary.find(names[index]).has_value(), !distinct.insert(names[index]).second);
    ASSERT_EQ(dictionary.names()[dictionary.intern(names[index])], names[index]);
  }
  Names expected(names.kind());
  for (const Name& name : distinct) expected.push_back(name);
  ASSERT_EQ(dictionary.names().size(), expected.size());
  for (const bool repeat_often : {false, true}) {
    const Ranking ranking = rank_names(names, repeat_often);
    ASSERT_EQ(ranking.distinct, expected);
    for (size_t index = 0; index < names.size(); ++index)
      ASSERT_EQ(expected[ranking.rank_of[index]], names[index]);
  }
}

TEST(Names, OfEveryKindAreNumberedAndRanked) {
  for (int seed = 0; seed < 100; ++seed) {
    SCOPED_TRACE(seed);
    Random random(seed);
    Names texts(NameKind::text);
    Names numerics(NameKind::numeric);
    Names integers(NameKind::integer);
    for (const std::string& text : random_texts(random, between(random, 1, 600), seed)) {
      texts.push_back(name_of(NameKind::text, text));
      numerics.push_back(name_of(NameKind::numeric, std::to_string(between(random, -200, 200)) + ".5"));
      integers.push_back({static_cast<int64_t>(random()) >> seed % 64, {}});
    }
    for (const Names* names : {&texts, &numerics, &integers}) expect_ranked(*names);
  }
}

TEST(Collector, HoldsTextsOfAnySizeInAnyOrder) {
  using Place = std::pair<std::string, std::string>;
  for (int seed = 0; seed < 100; ++seed) {
    Random random(seed);
    const auto keys = random_texts(random, between(random, 1, 80), seed % 4 == 0 ? 600 : 20);
    const auto items = random_texts(random, between(random, 1, 200), Collector::max_item_bytes);
    std::pmr::unsynchronized_pool_resource memory;
    Collector collector(&memory);
    std::deque<std::pair<Place, Utility>> held;
    std::string key;
    for (int left = between(random, 1, seed % 3 == 0 ? 60 : 1500); left > 0; --left) {
      if (seed % 2 == 0 || chance(random, 10)) key = keys[random() % keys.size()];
      const std::string& item = items[random() % items.size()];
      const Decimal utility{static_cast<int64_t>(random()) >> between(random, 36, 63),
                            between(random, 0, max_decimals)};
      collector.add(Collector::Field(key), Collector::Field(item), utility);
      held.push_back({{key, item}, rescaled(utility, max_decimals)});
      if (chance(random, 30)) {
        collector.drop_oldest();
        held.pop_front();
      }
    }
    std::map<Place, Utility> sums;
    for (const auto& [place, utility] : held) sums[place] += utility;

    const Batch batch = canonical(collector.draft(NameKind::text, NameKind::text));
    std::vector<std::pair<Place, Utility>> found;
    for (size_t basket = 0; basket < batch.basket_count(); ++basket)
      for (uint32_t line = batch.starts[basket]; line < batch.starts[basket + 1]; ++line)
        found.push_back({{batch.keys.text(basket), batch.item_names.text(batch.items[line])},
                         rescaled({batch.utilities[line], batch.decimals}, max_decimals)});
    ASSERT_EQ(found, decltype(found)(sums.begin(), sums.end())) << "seed " << seed;
  }
}

}  // namespace
}  // namespace itemsets::testing
