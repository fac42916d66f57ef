#include "core/closed/sweep.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <random>

#include "core/closed/few_rows.hpp"
#include "core/runtime/error.hpp"
#include "core/runtime/threads.hpp"

namespace itemsets::closed {
namespace {

// Rows are intersected a cache line at a time, which stays in registers.
constexpr size_t line_words = 8;
using Line = std::array<uint64_t, line_words>;

// The population is thinned when it has doubled, or its order is stale: when sweeping has read its rows so
// many times over, which also keeps thinning a small part of the work.
constexpr size_t growth_before_thinning = 2;
constexpr size_t readings_before_thinning = 8;
// This part of the population goes by weight alone, which is best where all have the same future.
constexpr double part_by_weight = 0.25;

// Work is counted in cells read. These take about as long as so many.
constexpr size_t work_per_offspring = 50;
constexpr size_t work_per_particle = 150;
constexpr size_t work_per_held_row = 3;
constexpr size_t work_per_search = 4;

// Stands for `weight` closed sets of rows.
struct Particle {
  Vector<uint32_t> rows;  // ascending
  double weight;
  Count support;
  uint32_t size;      // how many of the columns so far all its rows have
  float promise = 0;  // the sum of its rows'
};

// Of the rows that a particle has in the present column.
struct Overlap {
  Count support = 0;
  float promise = 0;
};

}  // namespace

class Sweep::Run {
 public:
  Run(const Sweep& sweep, size_t population, uint64_t seed)
      : sweep_(sweep),
        table_(sweep.table_),
        population_(population),
        random_(seed),
        columns_left_(table_.rows.size()),
        promises_(table_.rows.size()),
        in_column_(table_.rows.size(), 0),
        holders_(table_.rows.size()) {
    for (uint32_t row = 0; row < table_.rows.size(); ++row)
      set_columns_left(row, table_.candidates_of(table_.rows[row]).size());
    result_.counts.assign(table_.columns.empty() ? 0 : size_t{table_.columns.back().support} + 1, 0);
  }

  Result run() && {
    for (; column_ < table_.candidate_count; ++column_) {
      checkpoint();
      if (particles_.size() >= growth_before_thinning * population_ ||
          cells_since_thinning_ > readings_before_thinning * held_cells_)
        thin();
      take_column();
    }
    return std::move(result_);
  }

 private:
  double draw() { return std::ldexp(static_cast<double>(random_() >> 11), -53); }

  // A row promises the more closed sets, the more pairs of columns it has yet to meet.
  void set_columns_left(uint32_t row, uint32_t count) {
    columns_left_[row] = count;
    promises_[row] = static_cast<float>(count) * static_cast<float>(count);
  }

  void take_column() {
    const std::span<const uint32_t> rows = table_.rows_with(column_);
    Overlap whole;
    size_t cells = 0;
    overlaps_.assign(particles_.size(), {});
    Overlap* overlaps = overlaps_.data();
    for (const uint32_t row : rows) {
      checkpoint();
      const Overlap own{table_.rows[row].weight, promises_[row]};
      in_column_[row] = 1;
      whole.support += own.support;
      whole.promise += own.promise;
      cells += holders_[row].size();
      for (const uint32_t holder : holders_[row]) {
        overlaps[holder].support += own.support;
        overlaps[holder].promise += own.promise;
      }
    }
    cells_since_thinning_ += cells;
    result_.work += cells + rows.size() + overlaps_.size();

    spacing_ = draw();
    for (size_t index = 0; index < overlaps_.size(); ++index) {
      Particle& particle = particles_[index];
      if (overlaps[index].support == particle.support) {
        ++particle.size;
      } else if (overlaps[index].support >= sweep_.min_support_) {
        beget(particle.rows, particle.weight, particle.size, overlaps[index]);
      }
    }
    // The table's own itemset is a parent at every column.
    beget(rows, 1, 0, whole);
    for (const uint32_t row : rows) in_column_[row] = 0;
  }

  // What is lighter than the least weight gets that or is dropped. Evenly spaced draws keep the total steady.
  bool survives(double& weight, double least_weight) {
    if (weight >= least_weight) return true;
    spacing_ += weight / least_weight;
    if (spacing_ < 1) return false;
    spacing_ -= 1;
    weight = least_weight;
    return true;
  }

  void beget(std::span<const uint32_t> parent_rows, double weight, uint32_t parent_size, Overlap overlap) {
    const auto betters = std::ranges::lower_bound(ranked_promises_, overlap.promise, std::greater());
    result_.work += work_per_offspring;
    if (!survives(weight, least_weights_[betters - ranked_promises_.begin()])) return;
    checkpoint();
    uint32_t* rows = make_room(kept_rows_, parent_rows.size() + 1);
    size_t count = 0;
    for (const uint32_t row : parent_rows) {
      rows[count] = row;
      count += in_column_[row];
    }
    result_.work += parent_rows.size() + work_per_particle;
    if (share_more_than({rows, count}, parent_size)) return;
    result_.counts[overlap.support] += weight;
    if (count == 1 || overlap.support == sweep_.min_support_) return;
    particles_.push_back({{rows, rows + count}, weight, overlap.support, parent_size + 1});
    hold(particles_.size() - 1);
  }

  void hold(uint32_t index) {
    for (const uint32_t row : particles_[index].rows) holders_[row].push_back(index);
    held_cells_ += particles_[index].rows.size();
    result_.work += work_per_held_row * particles_[index].rows.size();
  }

  // Whether the rows have more of the earlier columns in common than that. They are then begotten elsewhere.
  bool share_more_than(std::span<const uint32_t> rows, size_t size) {
    if (rows.back() < sweep_.long_rows_) return common_bits(rows) > size;
    common_.clear();
    for (const uint32_t column : table_.candidates_of(table_.rows[rows.back()]))
      if (column < column_) common_.push_back(column);
    for (size_t at = rows.size() - 1; at-- > 0 && common_.size() > size;) {
      checkpoint(at);
      result_.work += work_per_search * common_.size();
      std::erase_if(common_, [&](uint32_t column) { return !has(rows[at], column); });
    }
    return common_.size() > size;
  }

  bool has(uint32_t row, uint32_t column) const {
    if (row >= sweep_.long_rows_) return std::ranges::binary_search(table_.rows_with(column), row);
    return (sweep_.row_bits_[row * sweep_.row_words_ + column / word_bits] >> column % word_bits & 1) != 0;
  }

  size_t common_bits(std::span<const uint32_t> rows) {
    size_t count = 0;
    for (size_t first = 0; first * word_bits < column_; first += line_words) {
      Line common;
      common.fill(UINT64_MAX);
      for (const uint32_t row : rows) {
        const uint64_t* words = &sweep_.row_bits_[row * sweep_.row_words_ + first];
        for (size_t word = 0; word < line_words; ++word) common[word] &= words[word];
      }
      result_.work += rows.size();
      for (size_t word = 0; word < line_words && (first + word) * word_bits < column_; ++word) {
        const size_t earlier = column_ - (first + word) * word_bits;
        if (common[word] != 0)
          count += std::popcount(earlier < word_bits ? common[word] << (word_bits - earlier) : common[word]);
      }
    }
    return count;
  }

  void rank_particles() {
    for (; weighed_columns_ < column_; ++weighed_columns_)
      for (const uint32_t row : table_.rows_with(weighed_columns_))
        set_columns_left(row, columns_left_[row] - 1);
    for (Particle& particle : particles_) {
      checkpoint();
      particle.promise = 0;
      for (const uint32_t row : particle.rows) {
        particle.promise += promises_[row];
        holders_[row].clear();
      }
    }
    result_.work += held_cells_ + work_per_particle * particles_.size();
    std::erase_if(particles_, [](const Particle& particle) { return particle.promise == 0; });
    std::ranges::sort(particles_, std::greater(), &Particle::promise);
  }

  // A particle competes with those that promise at least as much. So the few that may beget most of the final
  // count are not crowded out by the many that are nearly spent, and only the order of the promises matters.
  void thin() {
    rank_particles();
    double total = 0;
    for (const Particle& particle : particles_) total += particle.weight;
    if (!std::isfinite(total)) throw_count_out_of_range();
    const double evenly = part_by_weight * static_cast<double>(population_) / total;
    const double by_rank = (1 - part_by_weight) * static_cast<double>(population_) / (1 + std::log1p(total));
    ranked_promises_.clear();
    least_weights_.assign(1, 0);
    spacing_ = draw();
    double betters = 0;
    size_t kept = 0;
    for (Particle& particle : particles_) {
      betters += particle.weight;
      const double least_weight = 1 / (by_rank / betters + evenly);
      if (!survives(particle.weight, least_weight)) continue;
      ranked_promises_.push_back(particle.promise);
      least_weights_.push_back(least_weight);
      std::swap(particles_[kept++], particle);
    }
    particles_.resize(kept);
    held_cells_ = cells_since_thinning_ = 0;
    for (uint32_t index = 0; index < kept; ++index) hold(index);
  }

  const Sweep& sweep_;
  const Table& table_;
  const size_t population_;
  std::mt19937_64 random_;
  double spacing_ = 0;
  uint32_t column_ = 0;
  Result result_;

  // By row.
  Vector<uint32_t> columns_left_;
  Vector<float> promises_;  // as of the last thinning, so that offspring compare with its ranking
  Vector<uint8_t> in_column_;
  Vector<Vector<uint32_t>> holders_;  // the particles that have it
  uint32_t weighed_columns_ = 0;

  Vector<Particle> particles_;
  Vector<Overlap> overlaps_;
  size_t held_cells_ = 0;
  size_t cells_since_thinning_ = 0;
  // From the last thinning: the promises, descending, and the least weight by how many of them are higher.
  Vector<float> ranked_promises_;
  Vector<double> least_weights_{0};
  Vector<uint32_t> kept_rows_;
  Vector<uint32_t> common_;
};

void throw_count_out_of_range() {
  throw Error(ErrorKind::overflow, "the number of closed itemsets is out of range for double precision",
              "Raise min_support, or leave out the largest baskets with itemsets.limit_basket_size().");
}

Sweep::Sweep(const Table& table, Count min_support)
    : table_(table),
      min_support_(min_support),
      row_words_((table.candidate_count / (line_words * word_bits) + 1) * line_words) {
  // A row's bits may take a few times the memory of its cells.
  while (long_rows_ < table.rows.size() &&
         2 * table.candidates_of(table.rows[long_rows_]).size() >= row_words_)
    ++long_rows_;
  row_bits_.assign(long_rows_ * row_words_, 0);
  for (size_t row = 0; row < long_rows_; ++row) {
    checkpoint();
    for (const uint32_t column : table.candidates_of(table.rows[row]))
      row_bits_[row * row_words_ + column / word_bits] |= uint64_t{1} << column % word_bits;
  }
}

Sweep::Result Sweep::run(size_t population, uint64_t seed) const {
  return Run(*this, population, seed).run();
}

}  // namespace itemsets::closed
