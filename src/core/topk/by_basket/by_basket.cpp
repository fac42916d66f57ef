#include "core/topk/by_basket/by_basket.hpp"

#include <array>
#include <cmath>
#include <deque>
#include <ranges>

#include "core/runtime/threads.hpp"
#include "core/topk/by_basket/common_items.hpp"
#include "core/topk/by_basket/reduction.hpp"

namespace itemsets {
namespace {

// The bounds take a block's highest support, so they are weak if that is over so many times its lowest.
constexpr Count widest_range = 2;
// Choosing columns is the shorter way once they are fewer than the rows, and than so many to a row chosen.
constexpr Count columns_per_chosen_row = 4;
// A block is reduced again each time that one in so many of its rows or columns has gone to children.
constexpr ptrdiff_t parts_between_reductions = 8;

// One thread's depth-first search.
class BlockSearch {
 public:
  BlockSearch(const Task& task, const BasketLists& lists, Count most_support)
      : task_(task),
        lists_(lists),
        most_support_(most_support),
        common_items_(task, lists, most_support, meter_) {
    meter_.draw_on(task.allowance);
    reduction_.table = &table_;
    reduction_.unit = lists.unit();
    reduction_.min_size = task.min_size;
    reduction_.max_size = task.max_size;
    reduction_.meter = &meter_;
  }

  // The itemsets whose first basket this is.
  void search(uint32_t root) {
    const Utility threshold = task_.board.threshold();
    if (lists_[root].gain <= (threshold - 1) / most_support_) return;
    Block& block = level(0).block;
    if (table_.fill(lists_, root, task_.goal.min_support, most_support_, threshold, meter_, block))
      visit(0, block.rows, block.barred);
  }

 private:
  struct Column {
    uint32_t number;
    Utility bound;  // the weight of the rows that have it
  };
  struct Level {
    Block block;
    Vector<Column> columns;
  };

  Level& level(size_t depth) {
    check_depth(depth);
    while (levels_.size() <= depth) levels_.push_back(std::make_unique<Level>());
    return *levels_[depth];
  }

  // A copy of the block at that depth, but for its rows.
  Block& start_child(size_t depth) {
    const Block& block = level(depth).block;
    Block& child = level(depth + 1).block;
    child.columns = block.columns;
    child.barred_columns = block.barred_columns;
    child.least_support = block.least_support;
    child.most_support = block.most_support;
    child.most_excess = block.most_excess;
    return child;
  }

  Utility weight_of(const Block::Row& row) const { return lists_.unit() * row.size + row.excess; }

  // Each round hands some of the block's bicliques to children, and reduces what is left.
  void visit(size_t depth, Rows rows, Rows barred) {
    Block& block = level(depth).block;
    for (; reduction_.reduce(block, rows, barred, task_.board.threshold());
         rows = block.rows, barred = block.barred) {
      const auto open = std::ranges::partition(
          block.rows, [&](const Block::Row& row) { return row.size == block.column_count; });
      const Rows full(block.rows.begin(), open.begin());
      if (open.empty() || full.size() == block.most_support) return offer(full, block);
      if (block.most_support > widest_range * block.least_support) {
        take_lower_supports(depth);
      } else if (block.column_count < open.size() &&
                 block.column_count < columns_per_chosen_row * block.most_support) {
        take_lightest_columns(depth, open);
      } else {
        take_lightest_rows(depth, open);
      }
    }
  }

  void take_lower_supports(size_t depth) {
    Block& block = level(depth).block;
    const auto middle = static_cast<Count>(std::sqrt(block.least_support * block.most_support));
    start_child(depth).most_support = middle;
    visit(depth + 1, block.rows, block.barred);
    block.least_support = middle + 1;
  }

  // The lightest have the smallest children, and those after them no longer see them.
  void take_lightest_rows(size_t depth, std::span<Block::Row> open) {
    Block& block = level(depth).block;
    const ptrdiff_t count = std::ssize(open) / parts_between_reductions + 1;
    std::ranges::nth_element(open, open.end() - count, std::greater(),
                             [&](const Block::Row& row) { return weight_of(row); });
    for (const Block::Row row : open.last(count) | std::views::reverse) {
      Block& child = start_child(depth);
      for (size_t word = 0; word < table_.width; ++word)
        child.columns[word] &= table_.bits_of(row.number)[word];
      visit(depth + 1, block.rows, block.barred);
      block.rows.pop_back();
      block.barred.push_back(row);
    }
  }

  void take_lightest_columns(size_t depth, Rows open) {
    auto& [block, columns] = level(depth);
    list_open_columns(block, open, columns);
    const ptrdiff_t count = std::ssize(columns) / parts_between_reductions + 1;
    std::ranges::partial_sort(columns, columns.begin() + count, {}, &Column::bound);
    for (const Column column : std::span(columns).first(count)) {
      const size_t word = column.number / word_bits;
      const Word bit = Word{1} << column.number % word_bits;
      Block& child = start_child(depth);
      const auto with_column = [&](Rows rows, Vector<Block::Row>& kept) -> Rows {
        meter_.spend(rows.size());
        kept.clear();
        std::ranges::copy_if(rows, std::back_inserter(kept), [&](const Block::Row& row) {
          return (table_.bits_of(row.number)[word] & bit) != 0;
        });
        return kept;
      };
      visit(depth + 1, with_column(block.rows, child.rows), with_column(block.barred, child.barred));
      block.columns[word] &= ~bit;
      block.barred_columns[word] |= bit;
    }
  }

  // Those that some row lacks.
  void list_open_columns(const Block& block, Rows open, Vector<Column>& columns) {
    columns.clear();
    for (size_t word = 0; word < table_.width; ++word) {
      if (block.columns[word] == 0) continue;
      std::array<Utility, word_bits> bounds{};
      Word lacked = 0;
      meter_.spend(open.size());
      for (const Block::Row& row : open) {
        const Word bits = table_.bits_of(row.number)[word];
        lacked |= ~bits;
        for_each_column(0, bits & block.columns[word], [&](size_t bit) { bounds[bit] += weight_of(row); });
      }
      for_each_column(word, lacked & block.columns[word],
                      [&](uint32_t column) { columns.push_back({column, bounds[column % word_bits]}); });
    }
  }

  void offer(Rows rows, const Block& block) {
    if (table_.has_barred_column(rows, block)) return;
    chosen_.clear();
    for (const Block::Row& row : rows) chosen_.push_back(table_.baskets[row.number]);
    common_items_.offer(chosen_);
  }

  const Task& task_;
  const BasketLists& lists_;
  const Count most_support_;
  Allowance::Meter meter_;
  OverlapTable table_;
  Reduction reduction_;
  CommonItems common_items_;
  Vector<std::unique_ptr<Level>> levels_;
  Vector<uint32_t> chosen_;
};

}  // namespace

void search_by_basket(const Task& task, Count most_support) {
  const BasketLists lists(task, most_support);
  std::deque<BlockSearch> team;
  while (team.size() < worker_count()) team.emplace_back(task, lists, most_support);
  parallel_for(lists.size(), [&](unsigned worker, size_t root) { team[worker].search(root); });
}

}  // namespace itemsets
