// create_stream, alter_stream, suspend, resume and drop_stream.
#include "stream/objects/expressions.hpp"
// The core's headers come before PostgreSQL's.
#include "capture/capture.hpp"
#include "stream/identity.hpp"
#include "stream/objects/advice.hpp"
#include "stream/objects/labels.hpp"
#include "stream/objects/public_views.hpp"
#include "stream/objects/redefine.hpp"
#include "stream/source/indexes.hpp"
#include "stream/source/triggers.hpp"

extern "C" {
#include <catalog/catalog.h>
#include <storage/lmgr.h>
}

namespace itemsets::stream {
namespace {

bool is_relation(Argument argument) { return argument == arg::source || argument == arg::item_labels; }

// As the stream's owner, whose settings give each value one spelling.
const char* argument_text(FunctionCallInfo fcinfo, Argument argument) {
  if (PG_ARGISNULL(argument)) return nullptr;
  return is_relation(argument) ? qualified_name(PG_GETARG_OID(argument))
                               : text_from(PG_GETARG_DATUM(argument), info_of(argument).type);
}

// NULL means something for most arguments, so alter_stream has other defaults for "not given".
bool is_given(FunctionCallInfo fcinfo, Argument argument) {
  if (PG_ARGISNULL(argument)) return info_of(argument).type != BOOLOID;
  if (is_relation(argument)) return OidIsValid(PG_GETARG_OID(argument));
  constexpr auto unchanged =
      std::to_array<std::string_view>({"(unchanged)", "{(unchanged)}", "-2147483647", "-2147483647 days"});
  return !std::ranges::contains(unchanged, argument_text(fcinfo, argument));
}

Oid schema_to_create_in(const StreamName& name) {
  constexpr int longest_name = NAMEDATALEN - sizeof "_top_k_history";
  if (strlen(name.name) > longest_name)
    ereport(ERROR, errcode(ERRCODE_NAME_TOO_LONG),
            errmsg("name is too long for its views: the limit is %d bytes", longest_name));
  const List* path = fetch_search_path(false);
  const char* wanted = name.schema != nullptr ? name.schema
                       : path == NIL          ? ""
                                              : get_namespace_name(linitial_oid(path));
  const Oid schema = get_namespace_oid(wanted, true);
  if (!OidIsValid(schema) || IsReservedName(wanted))
    ereport(ERROR, errcode(ERRCODE_INVALID_SCHEMA_NAME),
            errmsg("name: there is no schema \"%s\" to create in", wanted));
  if (!DatumGetBool(OidFunctionCall2(F_HAS_SCHEMA_PRIVILEGE_OID_TEXT, ObjectIdGetDatum(schema),
                                     CStringGetTextDatum("CREATE"))))
    ereport(ERROR, errcode(ERRCODE_INSUFFICIENT_PRIVILEGE),
            errmsg("name: CREATE on schema %s is needed", wanted));
  if (find_anchor({wanted, name.name}))
    ereport(ERROR, errcode(ERRCODE_DUPLICATE_OBJECT), errmsg("stream \"%s\" already exists", name.name));
  return schema;
}

// change(definition) says what the named stream's is to be.
template <class Change>
Datum change_stream(FunctionCallInfo fcinfo, const Change& change) {
  const Oid anchor = owned_anchor(fcinfo->args[arg::name]);
  require_writable();
  const Stream stream = open_stream(anchor, upkeep_lock);
  const Caller caller = become_owner(stream);
  const Definition old = as_it_stands(stream);
  Definition wanted = old;
  change(wanted);
  if (std::ranges::any_of(arguments(), [&](Argument argument) { return wanted.differs(old, argument); }))
    redefine(stream, wanted);
  return_to(caller);
  PG_RETURN_NULL();
}

}  // namespace

SQL_FUNCTION(itemsets_create_stream) {
  const StreamName name = parse_stream_name(fcinfo->args[arg::name]);
  const Oid schema = schema_to_create_in(name);
  require_writable();
  Definition definition;
  remember_settings(definition, schema);
  const Caller caller = become(GetUserId());
  for (const Argument argument : arguments(arg::source, arg::views))
    definition.set(argument, argument_text(fcinfo, argument));
  definition.check_whole();
  use_time_zone(definition);

  const Lines lines = parse_lines(definition, schema);
  advise_on_batches(definition, lines.order_type());
  advise_on_items(definition, lines, schema);
  const Stream stream = create_anchor(schema, name.name, definition, types_of(lines));
  if (definition.has(arg::item_labels)) link(stream, labels_link, PG_GETARG_OID(arg::item_labels));
  attach(stream, lines, false);
  update_views(stream, {}, definition.wanted_views(), types_of(lines));
  const Analysis* source = analyse_lines(stream.lines_view(), stream.owner);
  check_basket_columns(definition, lines, source);
  explain_labels(stream);
  suggest_indexes(lines_of(stream.lines_view()), source);
  if (stream.is_in_background()) capture::library().wake_worker_at_commit();
  return_to(caller);
  PG_RETURN_NULL();
}

SQL_FUNCTION(itemsets_alter_stream) {
  return change_stream(fcinfo, [&](Definition& definition) {
    for (const Argument argument : arguments(arg::source, arg::views))
      if (is_given(fcinfo, argument)) definition.set(argument, argument_text(fcinfo, argument));
  });
}

SQL_FUNCTION(itemsets_suspend) {
  return change_stream(fcinfo, [](Definition& definition) { definition.set(arg::suspended, "true"); });
}

SQL_FUNCTION(itemsets_resume) {
  return change_stream(fcinfo, [](Definition& definition) { definition.set(arg::suspended, nullptr); });
}

SQL_FUNCTION(itemsets_drop_stream) {
  enum { name_arg, if_exists_arg, cascade_arg };
  const auto is_true = [&](int number) { return !PG_ARGISNULL(number) && PG_GETARG_BOOL(number); };
  const StreamName name = parse_stream_name(fcinfo->args[name_arg]);
  if (is_true(if_exists_arg) && !find_anchor(name)) {
    ereport(NOTICE, errmsg("stream \"%s\" does not exist, skipping", c_string(PG_GETARG_DATUM(name_arg))));
    PG_RETURN_NULL();
  }
  const Stream found = open_stream(existing_anchor(fcinfo->args[name_arg]), AccessShareLock);
  if (!owns_a_table_of(found, GetUserId())) owned_anchor(fcinfo->args[name_arg]);
  UnlockRelationOid(found.id, AccessShareLock);
  require_writable();
  remove(open_stream(found.id, upkeep_lock), is_true(cascade_arg) ? DROP_CASCADE : DROP_RESTRICT);
  PG_RETURN_NULL();
}

}  // namespace itemsets::stream
