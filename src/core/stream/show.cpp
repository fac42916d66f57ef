#include "core/stream/show.hpp"

#include "core/stream/slide.hpp"

namespace itemsets::stream {
namespace {

std::string_view itemset_in(std::span<const Cell> stored) {
  const auto* text = std::get_if<std::string_view>(&stored[1]);
  return text != nullptr ? *text : "";
}

void show_rows(const Part& part, const Rows& rows, const Rows& earlier, const Viewer& viewer) {
  if (part.compares && rows == Rows::refusal())
    throw Error(ErrorKind::memory_limit, "the windows to compare were too large for itemsets.max_memory",
                "Raise it and call itemsets.rebuild, or leave this view out with itemsets.alter_stream.");
  const size_t width = part.columns.size();
  HashMap<std::string_view, Cell, TextHash> earlier_ranks;
  earlier.for_each(width,
                   [&](std::span<const Cell> stored) { earlier_ranks[itemset_in(stored)] = stored[0]; });
  std::vector<Cell> cells(width);
  rows.for_each(width, [&](std::span<const Cell> stored) {
    const auto found = earlier_ranks.find(itemset_in(stored));
    const Cell* next = stored.data();
    for (size_t place = 0; place < width; ++place) {
      switch (part.columns[place].type) {
        case Column::Type::label:
          cells[place] = cells[place - 1];
          break;
        case Column::Type::previous_rank:
          cells[place] = found == earlier_ranks.end() ? Cell() : found->second;
          break;
        case Column::Type::is_new:
          cells[place] = found == earlier_ranks.end();
          break;
        default:
          cells[place] = *next++;
      }
    }
    viewer.row(cells);
  });
}

}  // namespace

void show(const Store& store, const View& view, const std::optional<GroupKey>& only_group,
          const Viewer& viewer) {
  const Part& part = *view.part;
  const History history = History::in(store);
  for (const KeptWindow& window : history.windows) {
    if (!(view.is_history || window.is_current) || (window.parts & part.bit()) == 0) continue;
    const KeptWindow* before = part.has_previous_rank() ? history.before(window) : nullptr;
    store.scan(part.shelf(), window.id, only_group.transform(id_of), [&](uint64_t group, ByteSpan bytes) {
      const auto answer = from_record<StoredAnswer>(bytes);
      const auto earlier =
          before == nullptr ? std::nullopt : store.find<StoredAnswer>({part.shelf(), before->id, group});
      viewer.begin({answer.group, part.compares ? window.compared : window.range,
                    part.compares || window.is_full, answer.computed_at});
      show_rows(part, answer.rows, earlier ? earlier->rows : Rows(), viewer);
    });
  }
}

}  // namespace itemsets::stream
