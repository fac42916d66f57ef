#include "core/runtime/threads.hpp"
// The core's headers come before PostgreSQL's.
#include "pg/call_site.hpp"
#include "pg/line_reader.hpp"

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

}  // namespace

LineReader::LineReader(NameReader keys, NameReader items, std::optional<UtilityReader> utilities)
    : keys_(keys),
      items_(items),
      utilities_(utilities),
      listed_(items.image_kind()),
      image_names_(items.kind()) {}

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

std::string_view LineReader::remembered_key(Datum key) {
  const Name image = keys_.image(key);
  if (image != last_image_) {
    last_key_ = keys_.text(key);
    last_image_text_ = image.text;
    last_image_ = {image.order, last_image_text_};
  }
  return last_key_;
}

void LineReader::count_listed(size_t text_bytes) {
  constexpr size_t bytes_per_item = 80;  // in the lists and the hash table
  listed_bytes_ += bytes_per_item + text_bytes;
  if (listed_bytes_ > max_memory_bytes()) throw_memory_limit();
}

int64_t LineReader::number_of_image(Datum item) {
  const Name image = items_.image(item);
  if (const auto number = listed_.find(image)) return *number;
  const std::string_view text = items_.text(item);
  count_listed(image.text.size() + text.size());
  image_names_.push_back(name_of(items_.kind(), text));
  return listed_.intern(image);
}

int64_t LineReader::number_of_text(std::string_view text) {
  const Name name = name_of(NameKind::text, text);
  if (const auto number = listed_.find(name)) return *number;
  count_listed(text.size());
  return listed_.intern(name);
}

// A range of numbers may include other groups' items, which canonical() then drops.
Names LineReader::item_names(Names fields) const {
  if (listed_.names().size() == 0) return fields;
  Names names(items_.kind());
  names.reserve(fields.size());
  for (size_t index = 0; index < fields.size(); ++index) {
    checkpoint(index);
    const Name field = fields[index];
    if (items_.form() == Form::other) {
      names.push_back(image_names_[field.order]);
    } else {
      names.push_back(field.text.starts_with('\0') ? listed_.names()[(leading_word(field.text) >> 8) - 1]
                                                   : field);
    }
  }
  return names;
}

Batch LineReader::batch_of(const Collector& lines) const {
  Batch batch = lines.draft(keys_.kind(), items_.form() == Form::other ? NameKind::integer : items_.kind());
  batch.item_names = item_names(std::move(batch.item_names));
  batch = canonical(std::move(batch));
  if (keys_.form() == Form::uuid) batch.keys = uuid_names(batch.keys);
  if (items_.form() == Form::uuid) batch.item_names = uuid_names(batch.item_names);
  return batch;
}

}  // namespace itemsets::pg
