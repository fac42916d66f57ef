#include "core/stream/rows.hpp"

namespace itemsets::stream {
namespace {

Cell take_cell(Reader& in) {
  switch (in.byte()) {
    case Cell().index():
      return {};
    case Cell(false).index():
      return taken<bool>(in);
    case Cell(int64_t{}).index():
      return taken<int64_t>(in);
    case Cell(0.0).index():
      return taken<double>(in);
    case Cell(Decimal()).index():
      return Decimal{in.signed_varint(), static_cast<int>(in.varint_up_to(max_decimals))};
    case Cell(std::string_view()).index():
      return as_text(in.bytes(in.varint()));
    default:
      throw_damaged("a stream's answer has a cell of an unknown type");
  }
}

}  // namespace

std::string itemset_text(const Names& names, std::span<const ItemId> items) {
  std::string text;
  for (const ItemId item : items) {
    if (names.kind() == NameKind::integer) text += names.text(item);
    text.append(names[item].text).push_back(item_separator);
  }
  if (!text.empty()) text.pop_back();
  return text;
}

void Rows::add(std::span<const Cell> cells) {
  checkpoint();
  Writer out(bytes_);
  out.varint(cells.size());
  const auto put_value = [&]<class T>(const T& value) {
    if constexpr (std::is_same_v<T, Decimal>) {
      out.signed_varint(value.digits);
      out.varint(value.decimals);
    } else if constexpr (!std::is_same_v<T, std::monostate>) {
      put(out, value);
    }
  };
  for (const Cell& cell : cells) {
    out.byte(cell.index());
    std::visit(put_value, cell);
  }
}

void Rows::for_each(size_t width, const std::function<void(std::span<const Cell>)>& visit) const {
  std::vector<Cell> cells;
  for (Reader in(bytes_); !in.rest().empty();) {
    checkpoint();
    cells.clear();
    for (uint64_t count = in.varint(); count > 0; --count)
      if (const Cell cell = take_cell(in); cells.size() < width) cells.push_back(cell);
    cells.resize(width);
    visit(cells);
  }
}

}  // namespace itemsets::stream
