#include "core/topk/by_basket/reduction.hpp"

#include <array>
#include <bit>

#include "core/runtime/threads.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/topk/by_basket/reduction.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace itemsets::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

// The rows of 64 columns are counted at once, in a word for each binary digit. The last digit never clears.
constexpr size_t digit_count = std::bit_width(most_support_by_basket);
static_assert(std::has_single_bit(most_support_by_basket));

class Reducer {
 public:
  Reducer(Reduction& shared, Block& block, Rows rows, Rows barred, Utility threshold)
      : shared_(shared),
        table_(*shared.table),
        width_(table_.width),
        block_(block),
        rows_(rows),
        barred_(barred),
        columns_(block.columns.data()),
        threshold_(threshold) {}

  // The steps that only count bits come first, since they are far cheaper.
  bool run() {
    for (;;) {
      checkpoint();
      shared_.meter->spend(width_ * (rows_.size() + digit_count));
      if (!drop_short_rows()) return false;
      count_columns();
      if (drop_rare_columns()) continue;
      if (table_.has_barred_column(block_.rows, block_)) return false;
      add_up_excesses();
      const size_t row_count = block_.rows.size();
      if (!narrow_supports() || !drop_light_rows()) return false;
      if (drop_rare_columns() || drop_light_columns()) continue;
      // Another round is unlikely to gain much if this one dropped less than one row in so many.
      constexpr size_t rows_per_dropped_row = 8;
      if ((row_count - block_.rows.size()) * rows_per_dropped_row < row_count) return is_new();
    }
  }

 private:
  uint32_t size_within_columns(const Word* bits) const {
    uint32_t size = 0;
    for (size_t first = 0; first < width_; first += OverlapTable::lanes)
      for (size_t lane = 0; lane < OverlapTable::lanes; ++lane)
        size += std::popcount(bits[first + lane] & columns_[first + lane]);
    return size;
  }

  Utility units_in(Count support, uint32_t size) const {
    return shared_.unit * support * std::min(size, shared_.max_size);
  }

  // Returns how many of those left are full.
  size_t keep_long_rows(Rows rows, Vector<Block::Row>& to) const {
    Block::Row* const kept = make_room(to, rows.size());
    const uint32_t least_size = least_size_;
    const uint32_t column_count = block_.column_count;
    size_t count = 0;
    size_t full = 0;
    for (const Block::Row& row : rows) {
      const uint32_t size = size_within_columns(table_.bits_of(row.number));
      kept[count] = {row.number, size, 0};
      count += size >= least_size ? 1 : 0;
      full += size == column_count ? 1 : 0;
    }
    to.resize(count);
    return full;
  }

  bool drop_short_rows() {
    Utility least_size = shared_.min_size;
    if (shared_.unit > 0)
      least_size =
          std::max(least_size, (threshold_ - block_.most_excess - 1) / units_in(block_.most_support, 1) + 1);
    block_.column_count = size_within_columns(columns_);
    if (least_size > std::min(block_.column_count, shared_.max_size)) return false;
    least_size_ = least_size;
    block_.least_support = std::max<size_t>(block_.least_support, keep_long_rows(rows_, block_.rows));
    rows_ = block_.rows;
    block_.most_support = std::min<size_t>(block_.most_support, block_.rows.size());
    return block_.least_support <= block_.most_support;
  }

  // Most blocks fall apart without this, and never need their own barred rows.
  bool is_new() const {
    shared_.meter->spend(width_ * barred_.size());
    if (keep_long_rows(barred_, block_.barred) > 0) return false;
    std::erase_if(block_.barred, [&](const Block::Row& row) { return is_light(row); });
    return true;
  }

  void count_columns() const {
    const hn::CappedTag<Word, OverlapTable::lanes> tag;
    Word* digits = make_room(shared_.digits, width_ * digit_count);
    std::fill_n(digits, width_ * digit_count, 0);
    for (size_t word = 0; word < width_; word += hn::Lanes(tag)) {
      if (hn::AllTrue(tag, hn::Eq(hn::LoadU(tag, columns_ + word), hn::Zero(tag)))) continue;
      alignas(32) std::array<std::array<Word, OverlapTable::lanes>, digit_count> own{};
      for (const Block::Row& row : block_.rows) {
        auto carry = hn::LoadU(tag, table_.bits_of(row.number) + word);
        for (size_t place = 0; place < digit_count; ++place) {
          const auto digit = hn::Load(tag, own[place].data());
          hn::Store(place + 1 < digit_count ? hn::Xor(digit, carry) : hn::Or(digit, carry), tag,
                    own[place].data());
          carry = hn::And(digit, carry);
        }
      }
      for (size_t place = 0; place < digit_count; ++place)
        hn::StoreU(hn::Load(tag, own[place].data()), tag, digits + place * width_ + word);
    }
  }

  // The columns of a word that at least so many rows had when they were counted.
  Word columns_with(Count support, size_t word) const {
    Word enough = ~Word{0};
    for (size_t place = 0; place < digit_count; ++place) {
      const Word digit = shared_.digits[place * width_ + word];
      enough = (support >> place & 1) != 0 ? enough & digit : enough | digit;
    }
    return enough & columns_[word];
  }

  // This and the next return whether they dropped any.
  bool drop_rare_columns() const {
    Word dropped = 0;
    for (size_t word = 0; word < width_; ++word)
      dropped |= std::exchange(columns_[word], columns_with(block_.least_support, word)) & ~columns_[word];
    return dropped != 0;
  }

  // A biclique with some column gains no more than the rows that have it.
  bool drop_light_columns() const {
    if (shared_.unit > 0) return false;
    Utility* bounds = make_room(shared_.column_bounds, width_ * word_bits);
    for (size_t word = 0; word < width_; ++word)
      for_each_column(word, columns_[word], [&](size_t column) { bounds[column] = 0; });
    for (const Block::Row& row : block_.rows) {
      const Word* bits = table_.bits_of(row.number);
      for (size_t word = 0; word < width_; ++word)
        for_each_column(word, bits[word] & columns_[word],
                        [&](size_t column) { bounds[column] += row.excess; });
    }
    Word dropped = 0;
    for (size_t word = 0; word < width_; ++word) {
      Word light = 0;
      for_each_column(word, columns_[word], [&](size_t column) {
        light |= Word{bounds[column] < threshold_} << column % word_bits;
      });
      columns_[word] &= ~light;
      dropped |= light;
    }
    return dropped != 0;
  }

  void add_up_excesses() {
    shared_.column_gains.resize(width_ * word_bits);
    shared_.columns_with_excess.assign(width_, 0);
    BasketLists::ItemGain* gains = shared_.column_gains.data();
    Word* with_excess = shared_.columns_with_excess.data();
    size_t cells = 0;
    for (Block::Row& row : block_.rows) {
      checkpoint();
      Utility sum = 0;
      for (size_t word = 0; word < width_; ++word) {
        const auto [all, first] = table_.excess_words[row.number * width_ + word];
        const Utility* excesses = table_.excesses.data() + first;
        const Word own = all & columns_[word];
        with_excess[word] |= own;
        cells += std::popcount(own);
        for (Word left = own; left != 0; left &= left - 1) {
          const Utility excess = excesses[std::popcount(all & (left - 1) & ~left)];
          gains[word * word_bits + std::countr_zero(left)].add(excess);
          sum += excess;
        }
      }
      row.excess = sum;
    }
    // Each is read again for the bounds of its row and its column.
    shared_.meter->spend(3 * cells);
    Utility* most = make_room(shared_.column_excesses, width_ * word_bits);
    for (size_t word = 0; word < width_; ++word)
      for_each_column(word, with_excess[word], [&](size_t column) {
        most[column] = std::exchange(gains[column], {}).excess_in(block_.most_support);
      });
  }

  // The largest sums of the rows' excesses, by the number of rows.
  std::span<const Utility> best_row_excesses() const {
    Vector<Utility>& sums = shared_.row_excesses;
    sums.clear();
    for (const Block::Row& row : block_.rows)
      if (row.excess > 0) sums.push_back(row.excess);
    if (sums.size() > block_.most_support)
      std::ranges::nth_element(sums, sums.begin() + block_.most_support, std::greater());
    sums.resize(std::min<size_t>(sums.size(), block_.most_support));
    std::ranges::sort(sums, std::greater());
    sums.resize(block_.most_support, 0);
    std::partial_sum(sums.begin(), sums.end(), sums.begin());
    return sums;
  }

  // A biclique of s rows has only columns that s rows have, and no more than the s-th longest row.
  bool narrow_supports() {
    const std::span<const Utility> row_excesses = best_row_excesses();
    shared_.rows_by_size.assign(block_.column_count + 1, 0);
    for (const Block::Row& row : block_.rows) ++shared_.rows_by_size[row.size];
    shared_.wide_columns.assign(width_, 0);
    uint32_t row_size = 0;
    size_t longer_rows = block_.rows.size();
    uint32_t column_count = 0;
    Utility column_excess = 0;
    Count least = 0;
    Count most = 0;
    block_.most_excess = 0;
    for (Count support = block_.most_support; support >= block_.least_support; --support) {
      while (longer_rows - shared_.rows_by_size[row_size] >= support)
        longer_rows -= shared_.rows_by_size[row_size++];
      for (size_t word = 0; word < width_; ++word) {
        const Word added = columns_with(support, word) & ~shared_.wide_columns[word];
        shared_.wide_columns[word] |= added;
        column_count += std::popcount(added);
        for_each_column(word, added & shared_.columns_with_excess[word],
                        [&](size_t column) { column_excess += shared_.column_excesses[column]; });
      }
      const uint32_t size = std::min(row_size, column_count);
      const Utility excess = std::min(column_excess, row_excesses[support - 1]);
      if (size < shared_.min_size || units_in(support, size) + excess < threshold_) continue;
      least = support;
      most = std::max(most, support);
      block_.most_excess = std::max(block_.most_excess, excess);
    }
    block_.least_support = least;
    block_.most_support = most;
    return most > 0;
  }

  // A biclique with some row gains no more than the row's columns do.
  bool is_light(const Block::Row& row) const {
    Utility lacking = threshold_ - units_in(block_.most_support, row.size);
    if (lacking > block_.most_excess) return true;
    const Word* bits = table_.bits_of(row.number);
    for (size_t word = 0; word < width_ && lacking > 0; ++word)
      for_each_column(word, bits[word] & shared_.columns_with_excess[word],
                      [&](size_t column) { lacking -= shared_.column_excesses[column]; });
    return lacking > 0;
  }

  bool drop_light_rows() {
    std::erase_if(block_.rows, [&](const Block::Row& row) { return is_light(row); });
    rows_ = block_.rows;
    return block_.rows.size() >= block_.least_support;
  }

  Reduction& shared_;
  const OverlapTable& table_;
  const size_t width_;
  Block& block_;
  Rows rows_;
  const Rows barred_;
  Word* const columns_;
  const Utility threshold_;
  uint32_t least_size_ = 0;
};

bool reduce_block(Reduction& shared, Block& block, Rows rows, Rows barred, Utility threshold) {
  return Reducer(shared, block, rows, barred, threshold).run();
}

}  // namespace itemsets::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace itemsets {

HWY_EXPORT(reduce_block);

bool Reduction::reduce(Block& block, Rows rows, Rows barred, Utility threshold) {
  return HWY_DYNAMIC_DISPATCH(reduce_block)(*this, block, rows, barred, threshold);
}

}  // namespace itemsets
#endif
