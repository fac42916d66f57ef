// Each node is reduced to its core: a column needs enough baskets, a basket needs enough columns, and
// dropping either may doom more of the other. Most nodes have no core.
#include "core/closed/bicliques.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <deque>
#include <numeric>

#include "core/closed/per_worker.hpp"
#include "core/closed/projector.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/closed/bicliques.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace itemsets::closed::HWY_NAMESPACE {
namespace {

// With more baskets than this, merging the equal ones gains more than bits do.
constexpr size_t most_baskets = 8192;

size_t words_for(size_t bits) { return (bits + word_bits - 1) / word_bits; }

// Counts up to a goal for each of 64 baskets at once, in words that each hold one binary digit of all counts.
class Degrees {
 public:
  explicit Degrees(size_t goal) : reached_(goal == 0 ? ~RowSet{0} : 0) {
    // From here, the carry out of the last digit comes at the goal.
    const size_t start = 0 - std::min(goal, size_t{1} << digit_count);
    for (size_t digit = 0; digit < digit_count; ++digit) digits_[digit] = 0 - (start >> digit & 1);
  }

  void add(RowSet baskets) { carry_into(0, baskets); }

  // Takes little more than half as long as adding them apart.
  void add(RowSet one, RowSet other) {
    const RowSet odd = one ^ other;
    carry_into(1, (one & other) | (odd & std::exchange(digits_[0], digits_[0] ^ odd)));
  }

  RowSet reached() const { return reached_; }

 private:
  // So many stay in registers. A goal beyond them is lowered, which only lets more baskets stay.
  static constexpr size_t digit_count = 8;

  void carry_into(size_t first, RowSet carry) {
#pragma GCC unroll 8
    for (size_t digit = first; digit < digit_count; ++digit)
      carry &= std::exchange(digits_[digit], digits_[digit] ^ carry);
    reached_ |= carry;
  }

  std::array<RowSet, digit_count> digits_;
  RowSet reached_;
};

// A node's baskets and columns, as bits.
struct Matrix {
  Vector<uint32_t> columns;  // of the table: the candidates, commonest first, then the excluded
  size_t candidate_count = 0;
  size_t word_count = 0;
  Vector<RowSet> bits;  // the first word of every column, then the second
  // Laid out the same: of each candidate's baskets, those that have enough of the candidates before it.
  Vector<RowSet> branches;
  std::span<const uint32_t> rows;  // of the table, by basket
  Vector<uint32_t> own_rows;       // unless they are an ancestor's

  const RowSet* word(size_t index) const { return bits.data() + index * columns.size(); }

  void find_branches(size_t wanted) {
    make_room(branches, word_count * candidate_count);
    for (size_t index = 0; index < word_count; ++index) {
      checkpoint();
      Degrees degrees(wanted);
      for (size_t place = 0; place < candidate_count; ++place) {
        degrees.add(word(index)[place]);
        branches[index * candidate_count + place] = word(index)[place] & degrees.reached();
      }
    }
  }
};

class Search {
 public:
  Search(const Table& table, const BicliqueRequest& request) : table_(table), request_(request) {}

  uint64_t nodes() const { return nodes_; }

  // Adds one of the parent's candidates, and keeps those before it open.
  void visit(const Matrix& parent, uint32_t candidate, size_t depth) {
    floor_ = request_.min_support.load(std::memory_order_relaxed);
    make_room(baskets_, parent.word_count);
    support_ = 0;
    for (size_t index = 0; index < parent.word_count; ++index) {
      baskets_[index] = parent.branches[index * parent.candidate_count + candidate];
      support_ += std::popcount(baskets_[index]);
    }
    if (support_ < floor_) return;
    ++nodes_;
    const size_t size = chosen_.size();
    chosen_.push_back(parent.columns[candidate]);
    if (reduce_to_core(parent, candidate) && chosen_.size() <= request_.most_items &&
        find_excluded(parent, candidate)) {
      if (wanted() == 0) offer(parent);
      if (!open_.empty() && chosen_.size() < request_.most_items) {
        const Matrix& own = project(parent, depth);
        for (uint32_t next = 0; next < own.candidate_count; ++next) visit(own, next, depth + 1);
      }
    }
    chosen_.resize(size);
  }

 private:
  struct Entry {
    uint32_t place;  // in the parent
    Count support;
  };

  size_t wanted() const { return request_.least_items - std::min(request_.least_items, chosen_.size()); }

  static void list_places(Vector<Entry>& entries, uint32_t first, size_t end) {
    Entry* out = make_room(entries, end - first);
    for (uint32_t place = first; place < end; ++place) *out++ = {place, 0};
  }

  // Keeps the entries that enough baskets have, but not all. Calls on_common(place) for those that all have.
  template <class OnCommon>
  void sift(const Matrix& parent, Vector<Entry>& entries, const OnCommon& on_common) {
    for (size_t index = 0; index < parent.word_count; ++index) {
      const RowSet baskets = baskets_[index];
      if (baskets == 0) continue;
      checkpoint();
      const RowSet* word = parent.word(index);
      for (Entry& entry : entries) entry.support += std::popcount(word[entry.place] & baskets);
    }
    const Count all = support_;
    const Count floor = floor_;
    Entry* kept = entries.data();
    for (const Entry entry : entries) {
      if (entry.support == all) [[unlikely]] {
        on_common(entry.place);
        continue;
      }
      *kept = entry;
      kept += entry.support >= floor ? 1 : 0;
    }
    entries.resize(kept - entries.data());
  }

  // False if nothing is left.
  bool reduce_to_core(const Matrix& parent, uint32_t candidate) {
    list_places(open_, 0, candidate);
    for (;;) {
      sift(parent, open_, [&](uint32_t place) { chosen_.push_back(parent.columns[place]); });
      if (wanted() == 0) return true;
      if (open_.size() < wanted()) return false;
      const Count before = support_;
      for (size_t index = 0; index < parent.word_count; ++index) {
        if (baskets_[index] == 0) continue;
        Degrees degrees(wanted());
        const RowSet* word = parent.word(index);
        if (open_.size() % 2 != 0) degrees.add(word[open_.back().place]);
        for (size_t at = 1; at < open_.size(); at += 2)
          degrees.add(word[open_[at - 1].place], word[open_[at].place]);
        support_ -= std::popcount(baskets_[index] & ~degrees.reached());
        if (support_ < floor_) return false;
        baskets_[index] &= degrees.reached();
      }
      if (support_ == before) return true;
      for (Entry& entry : open_) entry.support = 0;
    }
  }

  // False if all the baskets have one, so that the node is reached on another path.
  bool find_excluded(const Matrix& parent, uint32_t candidate) {
    bool is_closed = true;
    list_places(excluded_, candidate + 1, parent.columns.size());
    sift(parent, excluded_, [&](uint32_t /*place*/) { is_closed = false; });
    return is_closed;
  }

  template <class Visit>
  void for_each_basket(const Visit& visit) const {
    for (size_t index = 0; index < baskets_.size(); ++index)
      for (RowSet rest = baskets_[index]; rest != 0; rest &= rest - 1)
        visit(index * word_bits + std::countr_zero(rest));
  }

  void offer(const Matrix& parent) {
    Itemset itemset{{}, 0, support_};
    is_chosen_.resize(table_.candidate_count, 0);
    for (const uint32_t column : chosen_) {
      itemset.items.push_back(table_.columns[column].item);
      is_chosen_[column] = 1;
    }
    // The baskets of a row are neighbours, and its utilities are their sums.
    uint32_t last = UINT32_MAX;
    for_each_basket([&](size_t basket) {
      const uint32_t row = parent.rows[basket];
      if (!table_.priced || std::exchange(last, row) == row) return;
      checkpoint();
      itemset.utility += table_.row_utilities[row];
      for (uint32_t cell = table_.rows[row].begin; cell < table_.rows[row].split; ++cell)
        itemset.utility += table_.cell_utilities[cell] * is_chosen_[table_.cells[cell]];
    });
    for (const uint32_t column : chosen_) is_chosen_[column] = 0;
    request_.offer(std::move(itemset));
  }

  // Lists the open columns, commonest first, and then the excluded.
  void order_places() {
    starts_.assign(support_ - floor_ + 1, 0);
    for (const Entry entry : open_) ++starts_[support_ - entry.support];
    std::exclusive_scan(starts_.begin(), starts_.end(), starts_.begin(), 0U);
    make_room(places_, open_.size());
    for (const Entry entry : open_) places_[starts_[support_ - entry.support]++] = entry.place;
    for (const Entry entry : excluded_) places_.push_back(entry.place);
  }

  const Matrix& project(const Matrix& parent, size_t depth) {
    check_depth(depth);
    if (depth == matrices_.size()) matrices_.emplace_back();
    Matrix& own = matrices_[depth];
    order_places();
    make_room(own.columns, places_.size());
    std::ranges::transform(places_, own.columns.begin(),
                           [&](uint32_t place) { return parent.columns[place]; });
    own.candidate_count = open_.size();
    // Moving the baskets together costs a step for each bit, so it waits until it halves the words.
    if (2 * words_for(support_) <= parent.word_count) {
      pack_baskets(parent, own);
    } else {
      own.rows = parent.rows;
      own.word_count = parent.word_count;
      RowSet* out = make_room(own.bits, own.word_count * places_.size());
      for (size_t index = 0; index < parent.word_count; ++index)
        for (const uint32_t place : places_) *out++ = parent.word(index)[place] & baskets_[index];
    }
    own.find_branches(wanted());
    return own;
  }

  void pack_baskets(const Matrix& parent, Matrix& own) {
    own.word_count = words_for(support_);
    own.bits.assign(own.word_count * places_.size(), 0);
    own.own_rows.clear();
    const size_t count = places_.size();
    RowSet* __restrict source = make_room(source_, count);
    size_t gathered = SIZE_MAX;
    for_each_basket([&](size_t basket) HWY_ATTR {
      checkpoint();
      if (const size_t index = basket / word_bits; std::exchange(gathered, index) != index)
        for (size_t at = 0; at < count; ++at) source[at] = parent.word(index)[places_[at]];
      const size_t packed = own.own_rows.size();
      RowSet* __restrict out = own.bits.data() + packed / word_bits * count;
      for (size_t at = 0; at < count; ++at)
        out[at] |= (source[at] >> basket % word_bits & 1) << packed % word_bits;
      own.own_rows.push_back(parent.rows[basket]);
    });
    own.rows = own.own_rows;
  }

  const Table& table_;
  const BicliqueRequest& request_;
  uint64_t nodes_ = 0;
  Vector<uint32_t> chosen_;  // columns of the table
  std::deque<Matrix> matrices_;

  // Of the node that is being reduced.
  Count floor_ = 0;
  Count support_ = 0;
  Vector<RowSet> baskets_;
  Vector<Entry> open_;
  Vector<Entry> excluded_;

  Vector<uint32_t> starts_;
  Vector<uint32_t> places_;
  Vector<RowSet> source_;
  Vector<uint8_t> is_chosen_;
};

std::optional<Matrix> matrix_of(const Table& table, size_t wanted) {
  Matrix matrix;
  size_t cells = 0;
  for (uint32_t index = 0; index < table.rows.size(); ++index) {
    const Table::Row& row = table.rows[index];
    if (table.candidates_of(row).size() < wanted) continue;
    if (matrix.own_rows.size() + row.weight > most_baskets) return std::nullopt;
    matrix.own_rows.insert(matrix.own_rows.end(), row.weight, index);
    cells += table.cells_of(row).size();
  }
  matrix.word_count = words_for(matrix.own_rows.size());
  const size_t count = table.columns.size();
  if (matrix.word_count * count > cells) return std::nullopt;

  // The long rows stay longest, and side by side they leave most words of a node empty.
  std::ranges::stable_sort(matrix.own_rows, std::greater(),
                           [&](uint32_t row) { return table.candidates_of(table.rows[row]).size(); });
  matrix.rows = matrix.own_rows;
  matrix.candidate_count = table.candidate_count;
  matrix.columns.resize(count);
  std::iota(matrix.columns.begin(), matrix.columns.end(), 0);
  // Reversing the candidates twice restores them, so `columns` also tells each column's place.
  std::ranges::reverse(std::span(matrix.columns).first(table.candidate_count));
  matrix.bits.assign(matrix.word_count * count, 0);
  for (size_t basket = 0; basket < matrix.rows.size(); ++basket) {
    checkpoint();
    for (const uint32_t column : table.cells_of(table.rows[matrix.rows[basket]]))
      matrix.bits[basket / word_bits * count + matrix.columns[column]] |= RowSet{1} << basket % word_bits;
  }
  matrix.find_branches(wanted);
  return matrix;
}

}  // namespace

std::optional<uint64_t> search_as_bits(const Table& table, const BicliqueRequest& request) {
  const std::optional<Matrix> root = matrix_of(table, request.least_items);
  if (!root) return std::nullopt;
  PerWorker<Search> searches;
  parallel_for(root->candidate_count, [&](unsigned worker, size_t candidate) {
    searches.of(worker, table, request).visit(*root, static_cast<uint32_t>(candidate), 0);
  });
  uint64_t nodes = 0;
  searches.for_each([&](const Search& search) { nodes += search.nodes(); });
  return nodes;
}

}  // namespace itemsets::closed::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace itemsets::closed {

HWY_EXPORT(search_as_bits);

std::optional<uint64_t> search_bicliques(const Table& table, const BicliqueRequest& request) {
  return HWY_DYNAMIC_DISPATCH(search_as_bits)(table, request);
}

}  // namespace itemsets::closed
#endif
