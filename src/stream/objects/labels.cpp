#include "stream/objects/labels.hpp"

#include "stream/source/lines.hpp"

extern "C" {
#include <optimizer/optimizer.h>
#include <parser/scansup.h>
}

namespace itemsets::stream {
namespace {

struct LabelColumn {
  AttrNumber number;
  const char* name;
  Oid type;
};

char category_of(Oid type) {
  char category = 0;
  bool is_preferred = false;
  get_type_category_preferred(type, &category, &is_preferred);
  return category;
}

bool is_string(Oid type) { return category_of(type) == TYPCATEGORY_STRING; }

bool are_comparable(Oid one, Oid other) {
  const char category = category_of(one);
  return one == other || (category == category_of(other) &&
                          (category == TYPCATEGORY_NUMERIC || category == TYPCATEGORY_STRING));
}

bool is_called_a_name(const LabelColumn* column) {
  const std::string_view name = downcase_identifier(column->name, strlen(column->name), false, false);
  return std::ranges::any_of(std::array{"name", "label", "title", "description"},
                             [&](const char* word) { return name.ends_with(word); });
}

List* columns_in(Oid labels) {
  Relation relation = relation_open(labels, AccessShareLock);
  List* columns = NIL;
  for (int at = 0; at < RelationGetNumberOfAttributes(relation); ++at)
    if (const auto* column = TupleDescAttr(RelationGetDescr(relation), at); !column->attisdropped)
      columns = lappend(columns, new (allocate<LabelColumn>()) LabelColumn{
                                     column->attnum, pstrdup(NameStr(column->attname)), column->atttypid});
  relation_close(relation, NoLock);
  require(list_length(columns) >= 2, "item_labels must have two columns: item and name");
  return columns;
}

template <class Test>
const LabelColumn* first_column(const List* columns, const Test& test) {
  const auto all = each<LabelColumn>(columns);
  const auto found = std::ranges::find_if(all, test);
  return found == all.end() ? nullptr : *found;
}

// The first, unless names or types speak for another.
const LabelColumn* item_column(const List* columns, const Lines& lines) {
  const Oid type = base_type_of(lines.item);
  const LabelColumn* first = each<LabelColumn>(columns)[0];
  const List* read = pull_vars_of_level(lines.item, 0);
  const char* source_name =
      list_length(read) == 1 ? get_attname(lines.source, linitial_node(Var, read)->varattno, true) : nullptr;
  const LabelColumn* found = first_column(columns, [&](const LabelColumn* column) {
    return are_comparable(column->type, type) && source_name != nullptr &&
           strcmp(column->name, source_name) == 0;
  });
  // Items that are text may well be the numbers of the first column, spelled out.
  if (found == nullptr && (!is_string(type) || is_called_a_name(first)))
    found = first_column(columns, [&](const LabelColumn* column) {
      return are_comparable(column->type, type) && !is_called_a_name(column);
    });
  return found == nullptr ? first : found;
}

// The one after the item, if that is text.
const LabelColumn* name_column(List* columns, const LabelColumn* item) {
  const bool item_is_first = linitial(columns) == item;
  const List* others = list_delete_ptr(list_copy(columns), const_cast<LabelColumn*>(item));
  const LabelColumn* next = each<LabelColumn>(others)[0];
  if (item_is_first && is_string(next->type)) return next;
  const LabelColumn* found = first_column(others, is_called_a_name);
  if (found == nullptr && !item_is_first)
    found = first_column(others, [](const LabelColumn* column) { return is_string(column->type); });
  return found == nullptr ? next : found;
}

struct Labels {
  Oid relation;
  const LabelColumn* item;
  const LabelColumn* name;
  bool are_first_two;
};

std::optional<Labels> labels_of(const Stream& stream) {
  const std::optional<Oid> relation = stream.linked(labels_link);
  if (!relation) return std::nullopt;
  List* columns = columns_in(*relation);
  const LabelColumn* item = item_column(columns, lines_of(stream.lines_view()));
  const LabelColumn* name = name_column(columns, item);
  return Labels{*relation, item, name, item == linitial(columns) && name == lsecond(columns)};
}

}  // namespace

const char* label_lookup(const Stream& stream, Oid item_type) {
  const std::optional<Labels> labels = labels_of(stream);
  if (!labels) return nullptr;
  const Oid relation = labels->relation;
  require(get_rel_persistence(relation) != RELPERSISTENCE_TEMP, "item_labels cannot be temporary");
  for (const LabelColumn* column : {labels->item, labels->name})
    require(pg_class_aclcheck(relation, stream.owner, ACL_SELECT) == ACLCHECK_OK ||
                pg_attribute_aclcheck(relation, column->number, stream.owner, ACL_SELECT) == ACLCHECK_OK,
            psprintf("item_labels: SELECT on %s is needed", qualified_name(relation)));
  const bool is_comparable = are_comparable(labels->item->type, item_type);
  return psprintf(
      "coalesce((SELECT min(l.%s::text) FROM %s l WHERE l.%s%s = i.item::%s) COLLATE \"default\", i.item)",
      quote_identifier(labels->name->name), qualified_name(relation), quote_identifier(labels->item->name),
      is_comparable ? "" : "::text", type_name(is_comparable ? item_type : TEXTOID));
}

void explain_labels(const Stream& stream) {
  const std::optional<Labels> labels = labels_of(stream);
  if (!labels) return;
  if (labels->are_first_two &&
      are_comparable(labels->item->type, base_type_of(lines_of(stream.lines_view()).item)))
    return;
  ereport(NOTICE,
          errmsg("item_labels: column \"%s\" is taken for the item, and \"%s\" for its name",
                 labels->item->name, labels->name->name),
          errhint("To choose others, give a view of those two columns, the item first."));
}

}  // namespace itemsets::stream
