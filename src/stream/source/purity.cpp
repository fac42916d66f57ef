#include <algorithm>

#include "stream/source/purity.hpp"
#include "stream/source/timescale.hpp"

extern "C" {
#include <catalog/pg_enum.h>
#include <catalog/pg_language.h>
#include <catalog/pg_namespace.h>
#include <optimizer/optimizer.h>
#include <parser/parse_coerce.h>
#include <parser/parser.h>
#include <utils/formatting.h>
#include <utils/typcache.h>
}

namespace itemsets::stream {
namespace {

// Built-in functions that are STABLE only because they follow settings, which a stream fixes.
bool depends_only_on_settings(const FormData_pg_proc* function) {
  static constexpr auto names = std::to_array<std::string_view>({"anytextcat",
                                                                 "textanycat",
                                                                 "array_to_string",
                                                                 "concat",
                                                                 "concat_ws",
                                                                 "format",
                                                                 "quote_literal",
                                                                 "quote_nullable",
                                                                 "convert",
                                                                 "convert_from",
                                                                 "convert_to",
                                                                 "length",
                                                                 "money",
                                                                 "numeric",
                                                                 "enum_first",
                                                                 "enum_last",
                                                                 "enum_range",
                                                                 "xml",
                                                                 "xml_is_well_formed",
                                                                 "pg_typeof",
                                                                 "to_char",
                                                                 "to_date",
                                                                 "to_number",
                                                                 "to_timestamp",
                                                                 "make_timestamptz",
                                                                 "to_tsvector",
                                                                 "to_tsquery",
                                                                 "plainto_tsquery",
                                                                 "phraseto_tsquery",
                                                                 "websearch_to_tsquery",
                                                                 "ts_match_tt",
                                                                 "ts_match_tq",
                                                                 "to_json",
                                                                 "to_jsonb",
                                                                 "row_to_json",
                                                                 "array_to_json",
                                                                 "json_agg",
                                                                 "jsonb_agg",
                                                                 "json_object_agg",
                                                                 "json_build_array",
                                                                 "jsonb_build_array",
                                                                 "json_build_object",
                                                                 "jsonb_build_object",
                                                                 "json_to_record",
                                                                 "jsonb_to_record",
                                                                 "json_to_recordset",
                                                                 "jsonb_to_recordset",
                                                                 "json_populate_record",
                                                                 "jsonb_populate_record",
                                                                 "json_populate_recordset",
                                                                 "jsonb_populate_recordset",
                                                                 "json_to_tsvector",
                                                                 "jsonb_to_tsvector",
                                                                 "jsonb_path_exists_tz",
                                                                 "jsonb_path_match_tz",
                                                                 "jsonb_path_query_tz",
                                                                 "jsonb_path_query_array_tz",
                                                                 "jsonb_path_query_first_tz"});
  const std::string_view name = NameStr(function->proname);
  const std::span<const Oid> types(function->proargtypes.values, function->pronargs);
  // Those of dates and timestamps follow the time zone. age(x) counts up to today.
  const auto is_dated = [](Oid type) {
    return type == DATEOID || type == TIMESTAMPOID || type == TIMESTAMPTZOID;
  };
  return std::ranges::contains(names, name) || (std::ranges::any_of(types, is_dated) && name != "age");
}

bool follows_locale(const FormData_pg_proc* function) {
  constexpr auto names = std::to_array<std::string_view>(
      {"to_char", "to_date", "to_number", "to_timestamp", "ts_match_tt", "ts_match_tq"});
  return std::ranges::contains(names, NameStr(function->proname)) || function->prorettype == TSVECTOROID ||
         function->prorettype == TSQUERYOID;
}

bool names_a_table(Node* node, bool* has_with) {
  if (node == nullptr) return false;
  *has_with |= IsA(node, SelectStmt) && castNode(SelectStmt, node)->withClause != nullptr;
  if (IsA(node, RangeVar)) return !*has_with;
  return raw_expression_tree_walker(node, as_walker(names_a_table), has_with);
}

bool reads_a_table(Node* node, void* context) {
  if (node == nullptr) return false;
  if (IsA(node, RangeTblEntry)) return castNode(RangeTblEntry, node)->rtekind == RTE_RELATION;
  if (IsA(node, Query))
    return query_tree_walker(castNode(Query, node), as_walker(reads_a_table), context,
                             QTW_EXAMINE_RTES_BEFORE);
  return expression_tree_walker(node, as_walker(reads_a_table), context);
}

// Declaring a function IMMUTABLE is a promise. Only in SQL can it be seen to be false before it runs.
bool visibly_reads_table(HeapTuple function) {
  if (form_of<FormData_pg_proc>(function)->prolang != SQLlanguageId) return false;
  bool is_null = false;
  const Datum tree = SysCacheGetAttr(PROCOID, function, Anum_pg_proc_prosqlbody, &is_null);
  if (!is_null) return reads_a_table(static_cast<Node*>(stringToNode(c_string(tree))), nullptr);
  const char* body = c_string(SysCacheGetAttr(PROCOID, function, Anum_pg_proc_prosrc, &is_null));
  bool has_with = false;
  for (const RawStmt* statement : each<RawStmt>(raw_parser(body, RAW_PARSE_DEFAULT)))
    if (IsA(statement->stmt, SelectStmt) && names_a_table(statement->stmt, &has_with)) return true;
  return false;
}

// Of a built-in function.
bool varies_by_itself(const FormData_pg_proc* function) {
  return function->provolatile == PROVOLATILE_VOLATILE ||
         (function->provolatile == PROVOLATILE_STABLE && !depends_only_on_settings(function));
}

// One that gives nothing, such as pg_sleep, changes no value. A user's function shows its own body as it
// runs.
bool gives_varying_value(Oid id, void* /*context*/) {
  if (id >= FirstNormalObjectId) return false;
  const auto* function = form_of<FormData_pg_proc>(SearchSysCacheCopy1(PROCOID, ObjectIdGetDatum(id)));
  return function->prorettype != VOIDOID && varies_by_itself(function);
}

bool note_function(Oid id, void* context) {
  auto* found = static_cast<Dependencies*>(context);
  HeapTuple row = SearchSysCache1(PROCOID, ObjectIdGetDatum(id));
  if (!HeapTupleIsValid(row)) elog(ERROR, "cache lookup failed for function %u", id);
  const auto* function = form_of<FormData_pg_proc>(row);
  const char* name = NameStr(function->proname);
  if (id >= FirstNormalObjectId) {
    found->on_user_functions = found->on_settings = found->on_locale = true;
    found->on_function_bodies |=
        function->prokind == PROKIND_AGGREGATE ||
        (function->prolang != ClanguageId && function->prolang != INTERNALlanguageId);
    if (function->provolatile != PROVOLATILE_IMMUTABLE)
      found->refuse(psprintf("function %s is not IMMUTABLE", name));
    else if (visibly_reads_table(row))
      found->refuse(psprintf("function %s reads a table", name));
  } else if (function->provolatile != PROVOLATILE_IMMUTABLE) {
    found->on_settings = true;
    found->on_locale |= follows_locale(function);
    if (varies_by_itself(function))
      found->refuse(psprintf("the result of function %s can change while the rows do not", name));
  }
  ReleaseSysCache(row);
  return false;
}

bool is_clock_word(const Node* node) {
  const auto* constant = reinterpret_cast<const Const*>(node);
  if (node == nullptr || !IsA(node, Const) || constant->constisnull || constant->constbyval) return false;
  const Oid element = get_element_type(constant->consttype);
  return (OidIsValid(element) ? element : constant->consttype) < FirstNormalObjectId &&
         has_clock_word(text_from(constant->constvalue, constant->consttype));
}

// A constant is told from the node above it, since one that is only compared with a column becomes no date.
bool is_clock_operand(Node* child, void* /*context*/) {
  return child != nullptr && IsA(child, List)
             ? std::ranges::any_of(each<Node>(castNode(List, child)), is_clock_word)
             : is_clock_word(child);
}

void note_clock(Node* node, Dependencies* found) {
  if (IsA(node, SQLValueFunction)) found->refuse("it depends on the current time or user");
  if (IsA(node, CoerceViaIO) && holds_a_time(exprType(node))) {
    found->reads_time_from_text = true;
    Node* text = as_node(castNode(CoerceViaIO, node)->arg);
    found->names_the_clock |= !IsA(text, Const) && !IsA(text, CaseTestExpr) && !contain_var_clause(text);
  }
  if (!((IsA(node, OpExpr) || IsA(node, ScalarArrayOpExpr)) && exprType(node) == BOOLOID) && !IsA(node, List))
    found->names_the_clock |= expression_tree_walker(node, as_walker(is_clock_operand), nullptr);
  if (found->reads_time_from_text && found->names_the_clock)
    found->refuse("it casts text that can stand for the current time to a date or a time");
}

// A type whose text is a name from the catalogs.
bool names_an_object(Oid type) {
  constexpr auto types =
      std::to_array<Oid>({REGCLASSOID, REGCOLLATIONOID, REGNAMESPACEOID, REGOPEROID, REGOPERATOROID,
                          REGPROCOID, REGPROCEDUREOID, REGROLEOID, REGTYPEOID, ACLITEMOID});
  return std::ranges::contains(types, type) || std::ranges::contains(types, get_element_type(type));
}

void note_type(Oid type, Dependencies* found) {
  found->on_user_types |= type >= FirstNormalObjectId;
  found->on_locale |= type == MONEYOID;
  found->on_settings |= type == MONEYOID || type >= FirstNormalObjectId;
  if (names_an_object(getBaseType(type)))
    found->refuse(
        psprintf("a value of type %s can change its name while the rows do not", format_type_be(type)));
}

}  // namespace

bool holds_a_time(Oid type) {
  type = getBaseType(type);
  if (const Oid element = get_element_type(type)) return holds_a_time(element);
  if (const Oid range = get_multirange_range(type)) return holds_a_time(range);
  if (const Oid bound = get_range_subtype(type)) return holds_a_time(bound);
  if (get_typtype(type) != TYPTYPE_COMPOSITE)
    return type == RECORDOID || TypeCategory(type) == TYPCATEGORY_DATETIME;
  check_stack_depth();
  TupleDesc fields = lookup_rowtype_tupdesc_copy(type, -1);
  return std::ranges::any_of(std::views::iota(0, fields->natts), [&](int at) {
    return !TupleDescAttr(fields, at)->attisdropped && holds_a_time(TupleDescAttr(fields, at)->atttypid);
  });
}

bool has_clock_word(std::string_view text) {
  constexpr auto clock_words = std::to_array<std::string_view>({"now", "today", "tomorrow", "yesterday"});
  constexpr size_t longest_filler = 2;  // as in "at 4 pm today"
  const auto is_letter = [](char sign) { return sign >= 'a' && sign <= 'z'; };
  const auto go_together = [&](char one, char next) { return is_letter(one) && is_letter(next); };
  bool is_first = true;
  for (const auto chunk :
       std::string_view(asc_tolower(text.data(), text.size())) | std::views::chunk_by(go_together)) {
    const std::string_view word(chunk);
    if (is_first && std::ranges::contains(clock_words, word)) return true;
    is_first = std::string_view("\"'$,>").contains(word) || (is_first && word.size() <= longest_filler);
  }
  return false;
}

bool reads_beyond_arguments(Node* node, void* context) {
  if (node == nullptr) return false;
  // TimescaleDB runs queries of its own on a chunk, as it plans one on the hypertable.
  if (IsA(node, RangeTblEntry))
    return castNode(RangeTblEntry, node)->rtekind == RTE_RELATION &&
           !is_chunk(castNode(RangeTblEntry, node)->relid);
  if (IsA(node, Query))
    return query_tree_walker(castNode(Query, node), as_walker(reads_beyond_arguments), context,
                             QTW_EXAMINE_RTES_BEFORE);
  // The others name the user, who is always the stream's owner.
  if (IsA(node, SQLValueFunction)) return holds_a_time(exprType(node));
  return (IsA(node, CoerceViaIO)
              ? holds_a_time(exprType(node)) && is_clock_word(as_node(castNode(CoerceViaIO, node)->arg))
              : check_functions_in_node(node, gives_varying_value, context)) ||
         expression_tree_walker(node, as_walker(reads_beyond_arguments), context);
}

void note_dependencies(Node* node, Dependencies* found) {
  note_clock(node, found);
  if (IsA(node, Var) || IsA(node, Const) || IsA(node, FuncExpr) || IsA(node, RelabelType) ||
      IsA(node, CoerceViaIO) || IsA(node, FieldSelect))
    note_type(exprType(node), found);
  // A cast through text calls input and output functions, which follow only settings.
  if (IsA(node, CoerceViaIO))
    found->on_settings = true;
  else
    check_functions_in_node(node, note_function, found);
}

uint64 hash_user_objects() {
  ScanKeyData is_users;
  ScanKeyInit(&is_users, 1, BTGreaterEqualStrategyNumber, F_OIDGE, ObjectIdGetDatum(FirstNormalObjectId));
  uint64 sum = 0;
  scan_catalog(ProcedureRelationId, ProcedureOidIndexId, std::array{is_users}, [&](HeapTuple row, TupleDesc) {
    const auto* function = form_of<FormData_pg_proc>(row);
    if (function->provolatile == PROVOLATILE_IMMUTABLE && !isAnyTempNamespace(function->pronamespace))
      sum += mix(mix(function->oid, HeapTupleHeaderGetRawXmin(row->t_data)),
                 mix(ItemPointerGetBlockNumber(&row->t_self), ItemPointerGetOffsetNumber(&row->t_self)));
  });
  scan_catalog(EnumRelationId, InvalidOid, std::array{is_users}, [&](HeapTuple row, TupleDesc) {
    sum += mix(form_of<FormData_pg_enum>(row)->oid, NameStr(form_of<FormData_pg_enum>(row)->enumlabel));
  });
  scan_catalog(NamespaceRelationId, InvalidOid, std::array<ScanKeyData, 0>{}, [&](HeapTuple row, TupleDesc) {
    const auto* schema = form_of<FormData_pg_namespace>(row);
    if (!isAnyTempNamespace(schema->oid)) sum += mix(schema->oid, NameStr(schema->nspname));
  });
  return sum;
}

}  // namespace itemsets::stream
