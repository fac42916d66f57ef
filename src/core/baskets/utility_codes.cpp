#include "core/baskets/utility_codes.hpp"

#include <numeric>

#include "core/baskets/lists.hpp"
#include "core/baskets/packed.hpp"
#include "core/runtime/threads.hpp"

namespace itemsets {
namespace {

// Multiples this small are quantities: a table would cost more than it saves.
constexpr int64_t max_plain_quantity = 16;

// A code below its item's table size picks a multiple of the item's unit from the table. The codes that
// follow stand for the multiples 1, 2, 3 and so on.
struct Columns {
  Vector<uint64_t> units;
  Vector<uint32_t> table_sizes;
  Vector<uint64_t> tables;
  Vector<uint64_t> codes;
};

// The greatest common divisor, which is the price where there is one price.
Utility unit_of(const Vector<Utility>& utilities) {
  Utility unit = 0;
  for (size_t index = 0; index < utilities.size() && unit != 1; ++index) {
    checkpoint(index);
    if (unit == 0 || utilities[index] % unit != 0) unit = std::gcd(unit, utilities[index]);
  }
  return std::max<Utility>(unit, 1);
}

// Those that recur or have no other code, the commonest first.
Vector<int64_t> table_of(const Vector<int64_t>& multiples) {
  const auto [least, greatest] = std::ranges::minmax(multiples);
  if (least > 0 && greatest <= max_plain_quantity) return {};
  HashMap<int64_t, Count, WordHash> counts;
  for (const int64_t multiple : multiples) {
    checkpoint();
    ++counts[multiple];
  }
  Vector<std::pair<int64_t, int64_t>> ranked;
  for (const auto& [multiple, count] : counts)
    if (count > 1 || multiple <= 0) ranked.emplace_back(-int64_t{count}, multiple);
  sort_with_checkpoints(ranked);
  Vector<int64_t> table(ranked.size());
  std::ranges::transform(ranked, table.begin(), [](const auto& entry) { return entry.second; });
  return table;
}

void code_item(const Batch& batch, std::span<const uint32_t> lines, Columns& columns) {
  Vector<int64_t> multiples(lines.size());
  std::ranges::transform(lines, multiples.begin(), [&](uint32_t line) { return batch.utilities[line]; });
  const Utility unit = unit_of(multiples);
  if (unit > 1)
    for (int64_t& multiple : multiples) multiple /= unit;

  HashMap<int64_t, uint32_t, WordHash> places;
  for (const int64_t multiple : table_of(multiples)) {
    checkpoint();
    places.emplace(multiple, places.size());
    columns.tables.push_back(folded(multiple));
  }
  columns.units.push_back(unit);
  columns.table_sizes.push_back(places.size());
  for (size_t index = 0; index < lines.size(); ++index) {
    checkpoint(index);
    const auto place = places.empty() ? places.end() : places.find(multiples[index]);
    columns.codes[lines[index]] =
        place != places.end() ? place->second : places.size() + multiples[index] - 1;
  }
}

}  // namespace

void pack_utilities(const Batch& batch, Writer& out) {
  const Lists lines_of_items = grouped(batch.item_names.size(), [&](const auto& add) {
    for (uint32_t line = 0; line < batch.line_count(); ++line) add(batch.items[line], line);
  });
  Columns columns;
  columns.codes.resize(batch.line_count());
  for (size_t item = 0; item < lines_of_items.size(); ++item) code_item(batch, lines_of_items[item], columns);
  pack_numbers(columns.units, out);
  pack_numbers(columns.table_sizes, out);
  pack_numbers(columns.tables, out);
  pack_numbers(columns.codes, out);
}

// Products wrap; the segment's turnover then tells whether they are in range.
void unpack_utilities(Reader& in, Batch& batch) {
  const auto units = unpack_numbers<uint64_t>(in, batch.item_names.size());
  const auto table_starts = starts_from_sizes(unpack_numbers<uint32_t>(in, units.size()), batch.line_count());
  const auto tables = unpack_numbers<uint64_t>(in, table_starts.back());
  const auto codes = unpack_numbers<uint64_t>(in, batch.line_count());
  batch.utilities.resize(codes.size());
  constexpr size_t lines_per_checkpoint = 1 << 16;
  for (size_t first = 0; first < codes.size(); first += lines_per_checkpoint) {
    checkpoint();
    const size_t end = std::min(codes.size(), first + lines_per_checkpoint);
    for (size_t line = first; line < end; ++line) {
      const size_t item = batch.items[line];
      const uint64_t code = codes[line];
      const uint64_t table_size = table_starts[item + 1] - table_starts[item];
      const uint64_t multiple =
          code < table_size ? unfolded(tables[table_starts[item] + code]) : code - table_size + 1;
      batch.utilities[line] = static_cast<Utility>(multiple * units[item]);
    }
  }
}

}  // namespace itemsets
