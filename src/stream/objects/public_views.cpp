#include "stream/objects/public_views.hpp"

#include "stream/objects/commands.hpp"
#include "stream/objects/labels.hpp"

extern "C" {
#include <commands/comment.h>
}

namespace itemsets::stream {
namespace {

const char* expression_for(const Column& column, const ShownTypes& types, const char* lookup) {
  if (column.type == Column::Type::item) return psprintf("i.%s::%s", column.name, type_name(types.item));
  if (column.type != Column::Type::label || lookup == nullptr) return psprintf("i.%s", column.name);
  if ((&column - 1)->type == Column::Type::item) return lookup;
  return psprintf(
      "(SELECT string_agg(%s, ' + ' ORDER BY i.place) FROM unnest(itemset::text[]) WITH ORDINALITY i(item, "
      "place))",
      lookup);
}

struct ShownColumn {
  const char* name;
  Oid type;
  const char* meaning;
  const char* expression;
};

List* columns_of(const View& view, const ShownTypes& types, const char* lookup) {
  List* columns = NIL;
  const auto add = [&](const ShownColumn& column) {
    columns = lappend(columns, new (allocate<ShownColumn>()) ShownColumn(column));
  };
  for (const auto [column, type] : std::views::zip(leading_columns, types.leading()))
    add({column.name, type, column.meaning, column.name});
  for (const Column& column : view.part->columns)
    add({column.name, column.type == Column::Type::item ? types.item : type_of(column), column.meaning,
         expression_for(column, types, lookup)});
  return columns;
}

bool has_types(Oid view, const List* columns) {
  for (const auto [place, column] : std::views::enumerate(each<ShownColumn>(columns)))
    if (get_atttype(view, place + 1) != column->type) return false;
  return true;
}

// The anchor has the columns of all its views, and one that is named after each view.
void give_anchor_columns(const Stream& stream, const View& view, const ShownTypes& types) {
  const char* changes = nullptr;
  const auto give = [&](const char* name, Oid type) {
    const AttrNumber number = get_attnum(stream.id, name);
    if (number == InvalidAttrNumber)
      changes = joined(changes, psprintf("ADD %s %s", name, type_name(type)));
    else if (get_atttype(stream.id, number) != type)
      changes = joined(changes, psprintf("ALTER %s TYPE %s", name, type_name(type)));
  };
  for (const auto [column, type] : std::views::zip(leading_columns, types.leading())) give(column.name, type);
  give(view.ending.c_str(), BOOLOID);
  for (const Column& column : view.part->columns) give(column.name, type_of(column));
  if (changes != nullptr) run_sql(psprintf("ALTER FOREIGN TABLE %s %s", qualified_name(stream.id), changes));
}

// What a view keeps when it is made anew.
struct Remains {
  Oid schema;
  const char* name;
  const char* options;
  const char* grants;
};

Remains remains_of(Oid view) {
  return {get_rel_namespace(view), get_rel_name(view),
          run_sql(psprintf(
              "SELECT 'WITH (' || string_agg(format('%%I = %%L', option_name, option_value), ', ') || ')' "
              "FROM pg_class, pg_options_to_table(reloptions) WHERE oid = %u",
              view)),
          run_sql(psprintf("SELECT string_agg(format('GRANT %%s %%s ON %%s TO %%s %%s', privilege_type, "
                           "column_list, %1$u::regclass,"
                           "  CASE grantee WHEN 0 THEN 'PUBLIC' ELSE grantee::regrole::text END,"
                           "  CASE WHEN is_grantable THEN 'WITH GRANT OPTION' END), ';') "
                           "FROM (SELECT NULL, relacl FROM pg_class WHERE oid = %1$u UNION ALL"
                           "      SELECT format('(%%I)', attname), attacl FROM pg_attribute WHERE attrelid = "
                           "%1$u) p(column_list, acl),"
                           "     aclexplode(acl)",
                           view))};
}

void write_view(const Stream& stream, const View& view, const List* columns, const Remains& remains,
                std::optional<Oid> existing) {
  if (strlen(remains.name) >= NAMEDATALEN)
    ereport(ERROR, errcode(ERRCODE_NAME_TOO_LONG),
            errmsg("name is too long for the view \"%s\"", remains.name));
  const char* targets = nullptr;
  for (const auto [place, column] : std::views::enumerate(each<ShownColumn>(columns)))
    targets = joined(targets, psprintf("%s AS %s", column->expression,
                                       quote_identifier(existing ? get_attname(*existing, place + 1, false)
                                                                 : column->name)));
  run_sql(psprintf("CREATE %s VIEW %s %s AS SELECT %s FROM %s i WHERE itemsets._shows(%s)",
                   existing ? "OR REPLACE" : "",
                   quote_qualified_identifier(get_namespace_name(remains.schema), remains.name),
                   remains.options == nullptr ? "" : remains.options, targets, qualified_name(stream.id),
                   view.ending.c_str()));
  if (existing) return;
  const Oid made = get_relname_relid(remains.name, remains.schema);
  make_private(made);
  if (remains.grants != nullptr) run_sql(remains.grants);
  CreateComments(made, RelationRelationId, 0,
                 psprintf("Stream %s: %s, in %s window", stream.name, view.part->meaning,
                          view.is_history       ? "each kept"
                          : view.part->compares ? "the last finished"
                                                : "the current"));
  for (const auto [place, column] : std::views::enumerate(each<ShownColumn>(columns)))
    CreateComments(made, RelationRelationId, place + 1, column->meaning);
}

}  // namespace

void update_views(const Stream& stream, const PublicViews& existing, ViewSet wanted,
                  const ShownTypes& types) {
  const char* lookup = label_lookup(stream, types.item);
  PublicViews staying = existing;
  std::array<Remains, most_views> remains = {};
  List* doomed = NIL;
  for (const View& view : views()) {
    std::optional<Oid>& id = staying.ids[view.place];
    remains[view.place] =
        id ? remains_of(*id)
           : Remains{stream.schema, joined(stream.name, view.ending.c_str(), "_"), nullptr, nullptr};
    if (id && !(wanted[view.place] && has_types(*id, columns_of(view, types, lookup))))
      doomed = lappend_oid(doomed, *std::exchange(id, std::nullopt));
  }
  drop_relations(doomed, DROP_RESTRICT);
  for (const View& view : views()) {
    if (!wanted[view.place]) continue;
    give_anchor_columns(stream, view, types);
    write_view(stream, view, columns_of(view, types, lookup), remains[view.place], staying.ids[view.place]);
  }
  CommandCounterIncrement();
}

bool has_dependents(Oid view) {
  return run_sql(psprintf("SELECT 1 FROM pg_depend d WHERE refclassid = 'pg_class'::regclass AND refobjid = "
                          "%1$u AND deptype = 'n'"
                          " AND NOT EXISTS (SELECT FROM pg_rewrite WHERE (tableoid, oid, ev_class) = "
                          "(d.classid, d.objid, %1$u))",
                          view)) != nullptr;
}

}  // namespace itemsets::stream
