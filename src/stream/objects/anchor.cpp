#include "stream/objects/anchor.hpp"

#include "stream/objects/commands.hpp"
#include "stream/objects/dump_tables.hpp"
#include "stream/objects/expressions.hpp"
#include "stream/source/fingerprint.hpp"
#include "stream/source/indexes.hpp"
#include "stream/source/triggers.hpp"
#include "stream/store/table_store.hpp"

extern "C" {
#include <commands/comment.h>
}

namespace itemsets::stream {
namespace {

const char* options_of(const Definition& definition) {
  const char* options = nullptr;
  for (const Argument argument : arguments()) {
    const ArgumentInfo& info = info_of(argument);
    if (definition.has(argument) && (!info.is_in_objects || definition.flag(arg::suspended)))
      options = joined(options, psprintf("%s %s", quote_identifier(info.name),
                                         quote_literal_cstr(definition.text(argument))));
  }
  return options;
}

Oid create_part(const char* kind, Oid schema, const char* name, const char* rest, const char* meaning) {
  run_sql(
      psprintf("CREATE %s %s %s", kind, quote_qualified_identifier(get_namespace_name(schema), name), rest));
  const Oid relation = get_relname_relid(name, schema);
  CreateComments(relation, RelationRelationId, 0, meaning);
  return relation;
}

List* append_if_any(List* relations, std::optional<Oid> relation) {
  return relation ? lappend_oid(relations, *relation) : relations;
}

// In the order in which a reader locks them.
List* objects_of(const Stream& stream) {
  List* relations = NIL;
  for (const std::optional<Oid> view : views_of(stream).ids) relations = append_if_any(relations, view);
  relations = append_if_any(lappend_oid(relations, stream.id), stream.own_lines_view());
  return append_if_any(relations, stream.own_part(dump_link, RELKIND_RELATION));
}

}  // namespace

// As an enum, a group's history would be unreadable once a label is renamed.
ShownTypes types_of(const Lines& lines) {
  return {type_is_enum(lines.group_type()) ? TEXTOID : lines.group_type(), lines.order_type(),
          base_type_of(lines.item)};
}

ShownTypes types_shown_by(const Stream& stream) {
  const auto type_in = [](std::optional<Oid> relation, const char* column) {
    const Oid type = relation ? get_atttype(*relation, get_attnum(*relation, column)) : TEXTOID;
    return OidIsValid(type) ? type : TEXTOID;
  };
  return {type_in(stream.id, leading_columns[group_key_column].name),
          type_in(stream.id, leading_columns[window_start_column].name),
          type_in(views_of(stream).ending("top_k_items"), "item")};
}

Stream create_anchor(Oid schema, const char* name, const Definition& definition, const ShownTypes& types) {
  const char* columns = nullptr;
  for (int at = 0; at < leading_count; ++at)
    columns = joined(columns, psprintf("%s %s", leading_columns[at].name, type_name(types.leading()[at])));
  const Oid anchor =
      create_part("FOREIGN TABLE", schema, anchor_name(name),
                  psprintf("(%s) SERVER itemsets OPTIONS (%s)", columns, options_of(definition)),
                  psprintf("Stream %s: its definition. Change it with itemsets.alter_stream", name));
  make_private(anchor);
  const Stream stream = open_stream(anchor, AccessExclusiveLock);
  provide_dump_table(stream);
  return stream;
}

// pg_dump fails on a table that its role may not read, so a role for backups keeps its default privileges.
void provide_dump_table(const Stream& stream) {
  if (stream.linked(dump_link)) return;
  wait_for_the_other_kind(Making::dump_table);
  const Oid table = create_part("TABLE", stream.schema, psprintf("_%s_dump", stream.name),
                                "(stream text, shelf smallint, slot bigint, \"group\" bigint, record bytea) "
                                "USING itemsets_dump",
                                psprintf("Stream %s: carries its history through a dump", stream.name));
  run_sql(psprintf("REVOKE ALL ON %1$s FROM PUBLIC; GRANT SELECT ON %1$s TO pg_database_owner",
                   qualified_name(table)));
  keep_unpublished(table);
  link(stream, dump_link, table);
}

void lock_objects(const Stream& stream, bool triggers_too) {
  List* relations = objects_of(stream);
  lock_together(triggers_too ? list_concat(relations, tables_with_triggers(stream.id)) : relations,
                AccessExclusiveLock);
}

Stream define(const Stream& stream, const Definition& definition) {
  const char* changes = nullptr;
  for (const DefElem* option : each<DefElem>(GetForeignTable(stream.id)->options))
    changes = joined(changes, psprintf("DROP %s", quote_identifier(option->defname)));
  run_sql(psprintf("ALTER FOREIGN TABLE %s OPTIONS (%s)", qualified_name(stream.id),
                   joined(changes, options_of(definition))));
  return open_stream(stream.id, NoLock);
}

void link(const Stream& stream, const char* constraint, std::optional<Oid> relation) {
  if (stream.linked(constraint) == relation) return;
  const char* changes = stream.linked(constraint) ? psprintf("DROP CONSTRAINT %s", constraint) : nullptr;
  if (relation)
    changes = joined(changes,
                     psprintf("ADD CONSTRAINT %s CHECK ('%u'::regclass IS NOT NULL)", constraint, *relation));
  run_sql(psprintf("ALTER FOREIGN TABLE %s %s", qualified_name(stream.id), changes));
}

void create_lines_view(const Stream& stream, const Lines& lines) {
  const Oid view = create_part("VIEW", stream.schema, lines_name(stream.name),
                               psprintf("WITH (security_invoker) AS %s", lines_query(lines)),
                               psprintf("Stream %s: the lines that it follows", stream.name));
  make_private(view);
  link(stream, lines_link, view);
}

void attach(const Stream& stream, const Lines& lines, bool suggests_indexes) {
  create_lines_view(stream, lines);
  create_triggers(stream, analyse_lines(stream.lines_view(), stream.owner));
  if (const char* problem = source_state(stream).problem)
    ereport(ERROR, errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
            errmsg("source: a stream cannot follow this: %s", problem));
  if (suggests_indexes)
    suggest_indexes(lines_of(stream.lines_view()), analyse_lines(stream.lines_view(), stream.owner));
}

void detach(const Stream& stream) {
  const std::optional<Oid> view = stream.own_lines_view();
  link(stream, lines_link, std::nullopt);
  drop_relations(append_if_any(NIL, view), DROP_RESTRICT);
  drop_triggers(stream.id);
  CommandCounterIncrement();
}

void remove(const Stream& stream, DropBehavior behaviour) {
  lock_objects(stream, true);
  drop_triggers(stream.id);
  CommandCounterIncrement();
  drop_relations(objects_of(stream), behaviour);
  delete_stored(stream.id);
}

}  // namespace itemsets::stream
