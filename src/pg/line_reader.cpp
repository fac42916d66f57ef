#include "pg/line_reader.hpp"

#include "pg/call_site.hpp"

extern "C" {
#include <nodes/execnodes.h>
#include <nodes/nodeFuncs.h>
#include <utils/lsyscache.h>
}

namespace itemsets::pg {
namespace {

void check_collations(const List* arguments) {
  for (int index = 0; index < std::min(list_length(arguments), 2); ++index) {
    auto* argument = static_cast<Node*>(list_nth(arguments, index));
    if (IsA(argument, TargetEntry)) argument = reinterpret_cast<Node*>(castNode(TargetEntry, argument)->expr);
    require_deterministic(exprCollation(argument));
  }
}

// The call's own collation says nothing where the key's and the item's differ, so this looks at each.
void check_collations(FunctionCallInfo fcinfo) {
  if (const Aggref* aggregate = AggGetAggref(fcinfo)) return check_collations(aggregate->args);
  // A window aggregate cannot tell which of the node's calls it is.
  const List* calls = castNode(WindowAggState, fcinfo->context)->funcs;
  for (int index = 0; index < list_length(calls); ++index) {
    const WindowFunc* function = static_cast<WindowFuncExprState*>(list_nth(calls, index))->wfunc;
    if (get_func_namespace(function->winfnoid) == get_func_namespace(fcinfo->flinfo->fn_oid))
      check_collations(function->args);
  }
}

Name copied(Name name, std::string& storage) {
  storage = name.text;
  return {name.order, storage};
}

}  // namespace

LineReader::LineReader(NameReader keys, NameReader items, std::optional<UtilityReader> utilities)
    : keys_(keys),
      items_(items),
      utilities_(utilities),
      item_images_(items.image_kind()),
      catalogue_(items.kind()) {}

LineReader& LineReader::make(FunctionCallInfo fcinfo) {
  FmgrInfo* site = fcinfo->flinfo;
  const NameReader keys(get_fn_expr_argtype(site, 1), NameRole::basket);
  const NameReader items(get_fn_expr_argtype(site, 2), NameRole::item);
  std::optional<UtilityReader> utilities;
  if (PG_NARGS() > 3) utilities.emplace(get_fn_expr_argtype(site, 3));
  check_collations(fcinfo);
  auto* reader = make_in<LineReader>(site->fn_mcxt, keys, items, utilities);
  site->fn_extra = reader;
  return *reader;
}

ItemId LineReader::look_up_item(Datum item) {
  const ItemId id = item_images_.intern(items_.image(item));
  if (id < catalogue_.names.size()) return id;
  constexpr Datum small_limit = 1 << 18;
  if (items_.kind() == NameKind::integer && item < small_limit) {
    if (item >= small_items_.size()) small_items_.resize(item + 1, unseen);
    small_items_[item] = id;
  }
  constexpr size_t bytes_per_item = 64;  // in both lists and the hash table
  const Name name = items_.name(item);
  catalogue_bytes_ += bytes_per_item + 2 * name.text.size();
  if (catalogue_bytes_ > max_memory_bytes()) throw_memory_limit();
  catalogue_.names.push_back(name);
  return id;
}

Name LineReader::remembered_key(Datum key) {
  const Name image = keys_.image(key);
  if (image != last_image_) {
    last_key_ = copied(keys_.name(key), last_key_text_);
    last_image_ = copied(image, last_image_text_);
  }
  return last_key_;
}

}  // namespace itemsets::pg
