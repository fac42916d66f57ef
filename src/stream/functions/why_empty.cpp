#include <format>

#include "core/stream/show.hpp"
#include "stream/compute/question.hpp"
#include "stream/compute/read.hpp"
// The core's headers come before PostgreSQL's.
#include "pg/near_misses.hpp"
#include "stream/functions/why_empty.hpp"
#include "stream/source/items.hpp"

namespace itemsets::stream {
namespace {

using pg::call;
using Reason = std::optional<std::string>;

bool has_rows(const Store& store, const View& view) {
  bool found = false;
  show(store, view, std::nullopt, {[](const Heading&) {}, [&](std::span<const Cell>) { found = true; }});
  return found;
}

class Inquiry {
 public:
  Inquiry(const Stream& stream, const Store& store, bool is_for_owner)
      : stream_(stream),
        definition_(stream.definition),
        source_(stream, call([&] { return source_state(stream); }), GetCurrentTransactionStartTimestamp()),
        window_(current_window(stream, store, source_)),
        is_for_owner_(is_for_owner) {}

  Reason why_no_lines() const {
    if (window_ && has_line(*window_, "AND " + is_whole())) return std::nullopt;
    if (window_ && has_line(*window_)) return "each line of the window has a NULL basket, item or utility";
    if (!has_line({})) return why_none_at_all();
    if (const Bound future = source_.not_yet(); future && !has_line({{}, future}))
      return "each line is dated in the future";
    if (!window_ && call([&] { return definition_.flag(arg::complete_batches); }))
      return "no batch is complete yet, and complete_batches leaves out the others";
    return definition_.is(arg::anchor, "clock") ? "no line lies in the window that ends with the clock; with "
                                                  "anchor => 'data' it ends with the newest line"
                                                : "no line lies in the window";
  }

  // The rest is for a window that has lines.
  std::string why_no_itemsets() const {
    const Question question = question_of(definition_);
    if (Reason reason = why_not_contained(question.scope)) return *reason;
    if (!has_line(*window_, "AND utility::numeric > 0"))
      return "no line of the window has a positive utility";
    const uint32_t size = question.scope.min_size;
    if (!has_line(*window_,
                  std::format("GROUP BY {} HAVING count(DISTINCT item) >= {}", source_.basket_key(), size)))
      return std::format(
          "no basket has the {} items that min_size asks for: is basket the key of a whole order?", size);
    return "no itemset of positive utility meets the limits" + given_limits();
  }

 private:
  bool exists(const Statement& statement, const std::string& from) const {
    bool found = false;
    statement.run(std::format("SELECT FROM {} LIMIT 1", from), [&](TupleTableSlot*) { found = true; });
    return found;
  }

  bool has_line(const Range& range, std::string_view rest = "") const {
    Statement statement = source_.new_statement();
    return exists(statement, std::format("{} {}", source_.lines_within(range, statement), rest));
  }

  std::string is_whole() const {
    return std::format("num_nulls({}, item, utility) = 0", source_.basket_key());
  }

  std::string why_none_at_all() const {
    const std::string view = call([&] { return qualified_name(stream_.lines_view()); });
    if (!exists(source_.new_statement(), view)) return "the source has no rows";
    return exists(source_.new_statement(), view + " WHERE kept") ? "order_by is NULL in each line"
                                                                 : "filter keeps no line";
  }

  Reason why_not_contained(const Scope& scope) const {
    if (scope.containing.empty()) return std::nullopt;
    Statement statement = source_.new_statement();
    const Names items = items_in(source_.lines_within(*window_, statement), statement);
    for (const std::string& written : scope.containing) {
      if (items.find_written(written)) continue;
      const std::optional<std::string> near = pg::near_name(items, written);
      const std::string reason =
          std::format("containing names \"{}\", which no line of the window has", written);
      return in_server_encoding(!near           ? reason
                                : is_for_owner_ ? std::format("{}: did you mean \"{}\"?", reason, *near)
                                                : reason + ": letter case and spaces count");
    }
    return std::nullopt;
  }

  static std::string in_server_encoding(const std::string& utf8) {
    return call([&] { return c_string(pg::text_datum(utf8)); });
  }

  std::string given_limits() const {
    std::string limits;
    for (const Argument argument : arguments(arg::k, arg::max_basket_size)) {
      if (!definition_.has(argument) || info_of(argument).type == BOOLOID) continue;
      limits += std::format("{} {} => {}", limits.empty() ? ":" : ",", info_of(argument).name,
                            definition_.text(argument));
    }
    return limits;
  }

  const Stream& stream_;
  const Definition& definition_;
  TableSource source_;
  std::optional<Range> window_;
  bool is_for_owner_;
};

// For a view other than those of the top-k.
std::string_view why_no_rows(const View& view, const Definition& definition) {
  const std::string_view part = view.part->ending;
  if (part == "bundles")
    return "no set within the limits sells together more often than chance would have it";
  if (part == "movers")
    return "it needs two full windows whose batches are over, and a difference between them";
  if (part == "partners") return "no pair within the limits sells together";
  return definition.has(arg::stats_min_support) ? "no itemset reaches the threshold of support"
                                                : "stats_min_support is NULL";
}

}  // namespace

std::optional<Range> current_window(const Stream& stream, const Store& store, const TableSource& source) {
  const Timeline timeline =
      timeline_of(batching_of(stream.definition), source, 1, false, {History::in(store).cuts, {}, {}});
  if (timeline.batch_count() == 0) return std::nullopt;
  return timeline.range_of(0, timeline.batch_count() - 1);
}

Reason why_empty(const Stream& stream, const Store& store, bool is_for_owner) {
  if (call([&] { return stream.is_suspended(); })) return "the stream is suspended";
  const Inquiry inquiry(stream, store, is_for_owner);
  if (Reason reason = inquiry.why_no_lines()) return reason;

  const ViewSet existing = call([&] { return views_of(stream).existing(); });
  // A stream that is too hard for the worker must not hang whoever is looking into that.
  bool may_mine = !store.find<Setback>({Shelf::setback});
  for (const View& view : views()) {
    if (!existing[view.place] || view.is_history) continue;
    const Standing standing(stream, store, request_for(stream, ViewSet().set(view.place)));
    bool is_empty = standing.has_answers && !has_rows(store, view);
    // A view that had rows is taken to have some still. Of the others, only the first is worth mining for.
    if (!standing.is_current && (is_empty || !standing.has_answers)) {
      is_empty = false;
      if (may_mine)
        with_answers(stream, view, std::nullopt, [&](const Store& now) { is_empty = !has_rows(now, view); });
    }
    may_mine = false;
    if (!is_empty) continue;
    if (view.ending == "top_k" || view.ending == "top_k_items") return inquiry.why_no_itemsets();
    return std::format("_{}: {}", view.ending, why_no_rows(view, stream.definition));
  }
  return std::nullopt;
}

}  // namespace itemsets::stream
