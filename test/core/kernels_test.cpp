// The engine's vector loops against plain ones.
#include <gtest/gtest.h>

#include <numeric>

#include "core/support.hpp"
#include "core/targets.hpp"
#include "core/topk/engine/dense_kernels.hpp"

namespace itemsets::testing {
namespace {

using Numbers = std::vector<uint32_t>;

// Ascending and below `end`.
Numbers random_columns(Random& random, int tries, int end) {
  Numbers columns(tries);
  for (uint32_t& column : columns) column = between(random, 0, end - 1);
  std::ranges::sort(columns);
  columns.erase(std::unique(columns.begin(), columns.end()), columns.end());
  return columns;
}

// Rows of 0 to 50 lines, each followed by the line of an occurrence. The buffers have no room to spare, so
// that the sanitizers see a load past the padding.
class RandomRows {
 public:
  RandomRows(Random& random, int column_count) {
    Numbers ranks;
    for (int left = between(random, 1, 30); left > 0; --left) {
      rows.push_back(random_columns(random, between(random, 0, chance(random, 70) ? 5 : 50), column_count));
      const auto first = static_cast<uint32_t>(ranks.size());
      ranks.insert(ranks.end(), rows.back().begin(), rows.back().end());
      occurrences.push_back(
          {first, static_cast<uint32_t>(ranks.size()), static_cast<uint32_t>(between(random, 0, 9))});
      ranks.push_back(column_count);
    }
    store.utilities.assign(ranks.size(), 0);
    ranks.resize(ranks.size() + line_padding, UINT32_MAX);
    store.ranks.assign(ranks.begin(), ranks.end());
  }

  void gather(GatheredRows& gathered, uint32_t least = 0, uint32_t most = UINT32_MAX) const {
    const size_t half = rows.size() / 2;
    gathered.gather(std::array{Run{&store, std::span(occurrences).first(half)},
                               Run{&store, std::span(occurrences).subspan(half)}},
                    least, most);
  }

  std::vector<Numbers> rows;
  LineStore store;
  std::vector<Occurrence> occurrences;
};

// On both sides of the 512 columns whose bits fill the widest register.
int random_width(Random& random) { return between(random, 1, std::array{40, 600, 5000}[random() % 3]); }

TEST(Kernels, GatheredRowsAreCutAndEmptied) {
  on_each_target([] {
    for (int seed = 0; seed < cases(50); ++seed) {
      Random random(seed);
      const RandomRows source(random, random_width(random));
      const uint32_t least = between(random, 0, 3);
      const uint32_t most = between(random, 0, 60);
      GatheredRows gathered;
      source.gather(gathered, least, most);
      ASSERT_EQ(gathered.flat().row_count, source.rows.size());
      Numbers row_of;
      for (uint32_t row = 0; row < source.rows.size(); ++row) {
        Numbers expected = source.rows[row];
        expected.resize(expected.size() < least ? 0 : std::min<size_t>(expected.size(), most));
        row_of.insert(row_of.end(), expected.size(), row);
        ASSERT_TRUE(std::ranges::equal(gathered.columns_of(row), expected)) << "seed " << seed;
        ASSERT_EQ(gathered.reaches()[row], source.occurrences[row].reach);
        ASSERT_EQ(std::to_address(gathered.utilities_of(row).end()),
                  &source.store.utilities[source.occurrences[row].line]);
      }
      ASSERT_TRUE(std::equal(row_of.begin(), row_of.end(), gathered.flat().row_of)) << "seed " << seed;
    }
  });
}

TEST(Kernels, TheScreenPassesTheColumnsThatReachTheThreshold) {
  on_each_target([] {
    Screen screen;
    for (int seed = 0; seed < cases(100); ++seed) {
      Random random(seed);
      const int width = random_width(random);
      const RandomRows source(random, width);
      const Utility threshold = between(random, 1, 25);
      std::vector<Utility> bounds(width);
      for (size_t row = 0; row < source.rows.size(); ++row)
        for (const uint32_t column : source.rows[row]) bounds[column] += source.occurrences[row].reach;
      Screen::Result expected;
      for (uint32_t column = 0; column < bounds.size(); ++column) {
        if (bounds[column] >= threshold) expected.passed.push_back(column);
        if (bounds[column] < threshold)
          expected.best_rejected = std::max(expected.best_rejected, bounds[column]);
        if (column >= staple_ranks) expected.best_outside = std::max(expected.best_outside, bounds[column]);
      }
      GatheredRows gathered;
      source.gather(gathered);
      const Screen::Result& found = screen.of(gathered.flat(), gathered.reaches(), width, threshold);
      ASSERT_EQ(std::tie(found.passed, found.best_rejected, found.best_outside),
                std::tie(expected.passed, expected.best_rejected, expected.best_outside))
          << "seed " << seed;
    }
  });
}

TEST(Kernels, AColumnMapKeepsItsColumnsAndTheRowsWithEnoughOfThem) {
  on_each_target([] {
    ColumnMap map;
    for (int seed = 0; seed < cases(100); ++seed) {
      Random random(seed);
      const int width = random_width(random);
      RandomRows source(random, width);
      std::iota(source.store.utilities.begin(), source.store.utilities.end(), 0);
      const int kept_width = between(random, 1, width);
      Numbers kept = random_columns(random, between(random, 0, kept_width), kept_width);
      std::ranges::shuffle(kept, random);
      const uint32_t least = between(random, 0, 2);
      map.assign(width, kept);
      GatheredRows gathered;
      source.gather(gathered);
      SparseTable table;
      table.fill(SparseTable::Inherited{gathered, nullptr, false}, map, least);

      uint32_t row = 0;
      for (size_t old = 0; old < source.rows.size(); ++old) {
        Numbers columns;
        std::vector<Utility> utilities;
        for (uint32_t line = source.occurrences[old].first_line; line < source.occurrences[old].line;
             ++line) {
          const auto place = std::ranges::find(kept, source.store.ranks[line]);
          if (place == kept.end()) continue;
          columns.push_back(place - kept.begin());
          utilities.push_back(line);
        }
        if (columns.size() < least) continue;
        ASSERT_LT(row, table.row_count()) << "seed " << seed;
        ASSERT_EQ(table.head_of(row).prefix, source.occurrences[old].line) << "seed " << seed;
        ASSERT_TRUE(std::ranges::equal(table.utilities_of(row), utilities)) << "seed " << seed;
        ASSERT_TRUE(
            std::equal(columns.begin(), columns.end(), &table.lines().ranks[table.flat().starts[row]]));
        ++row;
      }
      ASSERT_EQ(table.row_count(), row) << "seed " << seed;
    }
  });
}

struct DenseRows {
  DenseRows(Random& random, size_t width)
      : stride((width + DenseTable::lanes - 1) / DenseTable::lanes * DenseTable::lanes),
        views(between(random, 1, 300)),
        cells(views.size() * stride) {
    for (size_t row = 0; row < views.size(); ++row) {
      views[row] = {&cells[row * stride],
                    {0, between(random, -50, 200), 0, static_cast<Count>(between(random, 1, 3))}};
      for (size_t column = 0; column < stride; ++column) {
        if (chance(random, 50)) continue;
        // The cells past the last column may hold anything.
        cells[row * stride + column] = between(random, -20, 50);
        if (column < width) views[row].row.columns |= uint64_t{1} << column;
      }
    }
  }

  size_t stride;
  std::vector<DenseView> views;
  std::vector<Utility> cells;
};

TEST(Kernels, DenseRowsOfOneNumberAreAdded) {
  for (int seed = 0; seed < cases(20); ++seed) {
    Random random(seed);
    const DenseRows rows(random, between(random, 1, 64));
    Numbers numbers;
    std::vector<Utility> expected;
    for (const DenseView& view : rows.views) {
      numbers.push_back(between(random, 0, static_cast<int>(expected.size() / rows.stride)));
      expected.resize(std::max(expected.size(), (numbers.back() + 1) * rows.stride));
      for (size_t column = 0; column < rows.stride; ++column)
        expected[numbers.back() * rows.stride + column] += view.cells[column];
    }
    on_each_target([&] {
      std::vector<Utility> table(expected.size(), -1);
      dense_kernels().merge(rows.views, numbers.data(), table.data(), rows.stride);
      EXPECT_EQ(table, expected) << "seed " << seed;
    });
  }
}

ColumnTally plain_tally(const DenseRows& rows, size_t width, size_t column, uint32_t room) {
  ColumnTally tally;
  for (const auto& [cells, row] : rows.views) {
    const int present = std::popcount(row.columns);
    if ((row.columns >> column & 1) == 0) {
      tally.effect -= std::max<Utility>(row.prefix, 0) / static_cast<Utility>(width - present);
      continue;
    }
    Utility gains = 0;
    Utility best = 0;
    for (const Utility cell : std::span(cells, width)) {
      gains += std::max<Utility>(cell, 0);
      best = std::max(best, cell);
    }
    const auto with = [&](uint32_t count) {
      return std::cmp_less_equal(present, room) ? gains : std::min(gains, best * count);
    };
    const Utility own = cells[column];
    tally.support += row.weight;
    tally.utility += own;
    tally.bound += std::max<Utility>(
        row.prefix + std::min(with(room) + std::min<Utility>(own, 0), with(room - 1) + own), 0);
    tally.effect += std::max<Utility>(own, 0);
  }
  return tally;
}

TEST(Kernels, DenseTalliesAreThoseOfAPlainLoop) {
  const auto fields = [](const ColumnTally& tally) {
    return std::tuple(tally.support, tally.utility, tally.bound, tally.effect);
  };
  for (int seed = 0; seed < cases(20); ++seed) {
    Random random(seed);
    const size_t width = seed == 0 ? DenseTable::max_columns : between(random, 1, 64);
    const uint32_t room = between(random, 1, chance(random, 50) ? 4 : 100);
    const DenseRows rows(random, width);
    std::vector<ColumnTally> expected(width);
    for (size_t column = 0; column < width; ++column)
      expected[column] = plain_tally(rows, width, column, room);
    on_each_target([&] {
      std::vector<ColumnTally> tallies(width);
      dense_kernels().tally(rows.views, width, room, tallies.data());
      EXPECT_TRUE(std::ranges::equal(tallies, expected, {}, fields, fields)) << "seed " << seed;
    });
  }
}

}  // namespace
}  // namespace itemsets::testing
