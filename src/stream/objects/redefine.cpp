#include "stream/objects/redefine.hpp"

#include "capture/capture.hpp"
#include "stream/objects/advice.hpp"
#include "stream/objects/expressions.hpp"
#include "stream/objects/kept_history.hpp"
#include "stream/objects/labels.hpp"
#include "stream/objects/public_views.hpp"

namespace itemsets::stream {
namespace {

// Whether text that was stored for one type means the same as the other.
bool widens(Oid old_type, Oid new_type) {
  constexpr std::array<Oid, 4> numbers = {INT2OID, INT4OID, INT8OID, NUMERICOID};
  constexpr std::array<Oid, 2> texts = {TEXTOID, VARCHAROID};
  return old_type == new_type ||
         std::ranges::contains(std::ranges::find(numbers, old_type), numbers.end(), new_type) ||
         (std::ranges::contains(texts, old_type) && std::ranges::contains(texts, new_type));
}

// A suspended stream lets go of an item type of the user's too, unless a view of theirs holds on to it.
ShownTypes types_while_suspended(const Stream& stream) {
  ShownTypes types = types_shown_by(stream);
  const std::optional<Oid> items = views_of(stream).ending("top_k_items");
  if (types.item >= FirstNormalObjectId && !(items && has_dependents(*items))) types.item = TEXTOID;
  return types;
}

constexpr std::array expression_arguments = {arg::basket,   arg::item,   arg::utility,
                                             arg::order_by, arg::filter, arg::group_by};

}  // namespace

void redefine(const Stream& stream, Definition wanted, bool mends) {
  const Definition old = as_it_stands(stream);
  const auto changes = [&](auto... arguments) { return (wanted.differs(old, arguments) || ...); };
  const auto changes_lines = [&] {
    return changes(arg::source) || std::ranges::any_of(expression_arguments, changes);
  };
  const bool is_attached = !wanted.flag(arg::suspended);
  wanted.check_whole();
  use_time_zone(wanted);

  std::optional<Lines> lines;
  if (is_attached && (mends || stream.is_suspended() || changes_lines())) {
    lines = parse_lines(wanted, stream.schema);
    wanted = spelled_out(wanted, *lines);
  }
  for (const Argument argument : expression_arguments)
    if (!is_attached && changes(argument)) wanted.set(argument, respelled(wanted, argument, stream.schema));
  const ShownTypes shown = types_shown_by(stream);
  const ShownTypes types = lines         ? types_of(*lines)
                           : is_attached ? types_of(lines_of(stream.lines_view()))
                                         : types_while_suspended(stream);
  wanted.check_order_type(types.order);
  if (!changes(arg::suspended) && changes(arg::order_by, arg::batch_interval, arg::batch_baskets))
    advise_on_batches(wanted, types.order);
  if (is_attached && changes(arg::containing, arg::excluding))
    advise_on_items(wanted, lines ? *lines : lines_of(stream.lines_view()), stream.schema);

  // Resuming may spell the same expressions in another way, as when a cast is no longer needed.
  const Definition& meant = changes(arg::suspended) ? old : wanted;
  const bool keeps_types = widens(shown.order, types.order) && widens(shown.group, types.group);
  pg::guard([&] { carry_history_over(stream, old, meant, keeps_types); });

  const bool reattaches = lines && (mends || stream.is_suspended() || changes_lines());
  lock_objects(stream, reattaches || !is_attached);
  const PublicViews views = views_of(stream);
  if (reattaches || !is_attached) detach(stream);
  const Stream defined = define(stream, wanted);
  link(defined, labels_link,
       is_attached && wanted.has(arg::item_labels)
           ? std::optional(relation_named(wanted.text(arg::item_labels)))
           : std::nullopt);
  if (reattaches) attach(defined, *lines, changes(arg::source, arg::basket, arg::order_by, arg::suspended));
  if (is_attached && changes(arg::source, arg::basket_columns))
    check_basket_columns(wanted, lines_of(defined.lines_view()),
                         analyse_lines(defined.lines_view(), stream.owner));
  if (reattaches || changes(arg::suspended, arg::item_labels, arg::views))
    update_views(defined, views, mends || changes(arg::views) ? wanted.wanted_views() : views.existing(),
                 types);
  if (!changes(arg::suspended) && changes(arg::item, arg::item_labels)) explain_labels(defined);
  if (defined.is_in_background()) capture::library().wake_worker_at_commit();
}

}  // namespace itemsets::stream
