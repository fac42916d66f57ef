#include "stream/definition/stream.hpp"

extern "C" {
#include <access/xlog.h>
#include <catalog/pg_constraint.h>
#include <storage/lmgr.h>
}

namespace itemsets::stream {
namespace {

const char* stream_name_of(Oid anchor) {
  const char* relation = get_rel_name(anchor);
  const std::string_view name = relation == nullptr ? "" : relation;
  const std::string_view ending = "_stream";
  if (!name.starts_with('_') || !name.substr(1).ends_with(ending)) return name.data();
  return pnstrdup(name.data() + 1, name.size() - 1 - ending.size());
}

std::optional<Oid> view_with_rule(Oid rule) {
  Oid view = InvalidOid;
  scan_catalog(RewriteRelationId, RewriteOidIndexId, std::array{oid_key(Anum_pg_rewrite_oid, rule)},
               [&](HeapTuple row, TupleDesc) { view = form_of<FormData_pg_rewrite>(row)->ev_class; });
  if (get_rel_relkind(view) != RELKIND_VIEW || get_rel_persistence(view) == RELPERSISTENCE_TEMP)
    return std::nullopt;
  return view;
}

}  // namespace

// The constraint is CHECK ('name'::regclass IS NOT NULL).
std::optional<Oid> Stream::linked(const char* constraint) const {
  HeapTuple row =
      SearchSysCache1(CONSTROID, ObjectIdGetDatum(get_relation_constraint_oid(id, constraint, true)));
  if (!HeapTupleIsValid(row)) return std::nullopt;
  bool is_null = false;
  const Datum tree = SysCacheGetAttr(CONSTROID, row, Anum_pg_constraint_conbin, &is_null);
  const auto* test = is_null ? nullptr : static_cast<NullTest*>(stringToNode(c_string(tree)));
  ReleaseSysCache(row);
  if (test == nullptr || !IsA(test, NullTest) || !IsA(test->arg, Const)) return std::nullopt;
  const Const* relation = castNode(Const, test->arg);
  if (relation->consttype != REGCLASSOID || relation->constisnull) return std::nullopt;
  return DatumGetObjectId(relation->constvalue);
}

std::optional<Oid> Stream::own_part(const char* constraint, char kind) const {
  const std::optional<Oid> part = linked(constraint);
  return part && get_rel_relkind(*part) == kind && owner_of(*part) == owner ? part : std::nullopt;
}

Oid Stream::lines_view() const {
  if (is_suspended())
    ereport(ERROR, errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
            errmsg("stream \"%s\" is suspended", name), errhint("Call itemsets.resume."));
  const std::optional<Oid> view = own_lines_view();
  if (!view)
    ereport(ERROR, errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
            errmsg("the view of lines of stream \"%s\" is missing, or has another owner", name));
  return *view;
}

bool is_anchor(Oid relation) {
  return is_on_own_server(relation) && get_rel_persistence(relation) == RELPERSISTENCE_PERMANENT;
}

List* all_anchors() {
  List* anchors = NIL;
  scan_catalog(ForeignTableRelationId, InvalidOid,
               std::array{oid_key(Anum_pg_foreign_table_ftserver, own_server())},
               [&](HeapTuple row, TupleDesc) {
                 anchors = lappend_oid(anchors, form_of<FormData_pg_foreign_table>(row)->ftrelid);
               });
  list_sort(anchors, list_oid_cmp);
  return anchors;
}

std::optional<Stream> try_open_stream(Oid anchor, LOCKMODE mode) {
  if (mode != NoLock) LockRelationOid(anchor, mode);
  if (!is_anchor(anchor)) return std::nullopt;
  HeapTuple row = SearchSysCache1(FOREIGNTABLEREL, ObjectIdGetDatum(anchor));
  const TransactionId defined_by = HeapTupleHeaderGetXmin(row->t_data);
  ReleaseSysCache(row);
  return Stream{anchor,
                owner_of(anchor),
                get_rel_namespace(anchor),
                stream_name_of(anchor),
                Definition::of(GetForeignTable(anchor)->options),
                defined_by};
}

Stream open_stream(Oid anchor, LOCKMODE mode) {
  const std::optional<Stream> stream = try_open_stream(anchor, mode);
  if (!stream) ereport(ERROR, errcode(ERRCODE_UNDEFINED_OBJECT), errmsg("the stream has just been dropped"));
  return *stream;
}

void require_writable() {
  if (XactReadOnly)
    ereport(ERROR, errcode(ERRCODE_READ_ONLY_SQL_TRANSACTION),
            errmsg("cannot refresh or change a stream %s",
                   RecoveryInProgress() ? "on a standby" : "in a read-only transaction"),
            errhint("Its views can be read without a refresh."));
}

StreamName parse_stream_name(NullableDatum written) {
  Datum* parts = nullptr;
  int count = 0;
  if (!written.isnull)
    deconstruct_array(DatumGetArrayTypeP(DirectFunctionCall2(parse_ident, written.value, BoolGetDatum(true))),
                      TEXTOID, -1, false, TYPALIGN_INT, &parts, nullptr, &count);
  if (count < 1 || count > 2)
    ereport(ERROR, errcode(ERRCODE_INVALID_NAME),
            errmsg("name must be a stream's name, with or without a schema"));
  return {count == 2 ? c_string(parts[0]) : nullptr, c_string(parts[count - 1])};
}

std::optional<Oid> find_anchor(const StreamName& name) {
  const char* relation = anchor_name(name.name);
  if (strlen(relation) >= NAMEDATALEN) return std::nullopt;
  const List* path = name.schema == nullptr ? fetch_search_path(false)
                                            : lappend_oid(NIL, get_namespace_oid(name.schema, true));
  for (const Oid schema : each_oid(path))
    if (const Oid anchor = get_relname_relid(relation, schema); is_anchor(anchor)) return anchor;
  return std::nullopt;
}

Oid existing_anchor(NullableDatum written) {
  const StreamName name = parse_stream_name(written);
  const std::optional<Oid> anchor = find_anchor(name);
  if (!anchor)
    ereport(ERROR, errcode(ERRCODE_UNDEFINED_OBJECT),
            errmsg("stream \"%s\" does not exist", joined(name.schema, name.name, ".")));
  return *anchor;
}

Oid owned_anchor(NullableDatum written) {
  const Oid anchor = existing_anchor(written);
  if (!has_privs_of_role(GetUserId(), owner_of(anchor)))
    ereport(ERROR, errcode(ERRCODE_INSUFFICIENT_PRIVILEGE),
            errmsg("must be owner of stream \"%s\"", stream_name_of(anchor)));
  return anchor;
}

ViewSet PublicViews::existing() const {
  ViewSet set;
  for (size_t place = 0; place < ids.size(); ++place) set[place] = ids[place].has_value();
  return set;
}

// Each view reads a column of the anchor that is named after its ending.
PublicViews views_of(const Stream& stream) {
  PublicViews found;
  scan_uses_of(RelationRelationId, stream.id, [&](const FormData_pg_depend* use) {
    if (use->classid != RewriteRelationId || use->refobjsubid <= 0) return;
    const View* view = view_ending(get_attname(stream.id, use->refobjsubid, false));
    if (view == nullptr) return;
    const std::optional<Oid> id = view_with_rule(use->objid);
    std::optional<Oid>& known = found.ids[view->place];
    if (id && owner_of(*id) == stream.owner && (!known || id < known)) known = id;
  });
  return found;
}

}  // namespace itemsets::stream
