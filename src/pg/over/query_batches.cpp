#include "pg/over/query_batches.hpp"

#include "pg/over/branches.hpp"
#include "pg/over/pass_aggregate.hpp"

extern "C" {
#include <access/xact.h>
#include <catalog/namespace.h>
#include <executor/executor.h>
#include <parser/analyze.h>
#include <parser/parsetree.h>
#include <tcop/tcopprot.h>
#include <utils/builtins.h>
#include <utils/guc.h>
#include <utils/lsyscache.h>
#include <utils/memutils.h>
#include <utils/syscache.h>
}

namespace itemsets::pg {
namespace {

// They run side by side on their shards, and their sums may all arrive together.
constexpr int branches_at_once = passes::most_parts_at_once;

// An error undoes both, along with its transaction or savepoint.
struct CallersSettings {
  int level;
  bool is_read_only;

  void restore() const {
    AtEOXact_GUC(false, level);
    XactReadOnly = is_read_only;
  }
};

// A table of batches looks tiny to the planner, since its values lie elsewhere.
CallersSettings use_query_settings() {
  // From PostgreSQL 16, transaction_read_only cannot be set for a while.
  const CallersSettings callers = {NewGUCNestLevel(), std::exchange(XactReadOnly, true)};
  use_setting("jit", "off");
  for (const char* name : {"parallel_setup_cost", "parallel_tuple_cost", "min_parallel_table_scan_size"})
    use_setting(name, "0");
  return callers;
}

// An error's position is in the query, not in the statement that called.
void point_into_query(void* sql) {
  const int position = geterrposition();
  if (position == 0) return;
  errposition(0);
  internalerrposition(position);
  internalerrquery(static_cast<const char*>(sql));
}

[[noreturn]] void refuse_writing() {
  ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
          errmsg("query must be one SELECT that neither writes nor locks rows"),
          errdetail("It runs once for each pass."));
}

Query* analyzed_select(const char* sql) {
  ErrorContextCallback context{error_context_stack, point_into_query, const_cast<char*>(sql)};
  error_context_stack = &context;
  const List* statements = pg_parse_query(sql);
  if (list_length(statements) != 1 || !IsA(linitial_node(RawStmt, statements)->stmt, SelectStmt))
    refuse_writing();
  Query* query = parse_analyze_fixedparams(linitial_node(RawStmt, statements), sql, nullptr, 0, nullptr);
  error_context_stack = context.previous;
  if (query->commandType != CMD_SELECT || query->hasModifyingCTE) refuse_writing();
  return linitial_node(Query, pg_rewrite_query(query));
}

Oid checked_column_type(const Query* query) {
  const int count = ExecCleanTargetListLength(query->targetList);
  const Oid type =
      count == 0 ? InvalidOid : exprType(as_node(linitial_node(TargetEntry, query->targetList)->expr));
  const Oid baskets = GetSysCacheOid2(TYPENAMENSP, Anum_pg_type_oid, CStringGetDatum("baskets"),
                                      ObjectIdGetDatum(get_namespace_oid("itemsets", false)));
  if (count != 1 || getBaseType(type) != baskets)
    ereport(ERROR, errcode(ERRCODE_DATATYPE_MISMATCH),
            errmsg("query must return one column of type itemsets.baskets, but returns %s",
                   count == 1 ? format_type_be(type) : psprintf("%d columns", count)),
            errhint("Store a value of itemsets.collect() for each batch, and select that column."));
  return type;
}

// That is how Citus reaches its shards.
bool has_custom_scan(const Plan* plan) {
  return plan != nullptr && (IsA(plan, CustomScan) || has_custom_scan(plan->lefttree));
}

void check_rights(const PlannedStmt* plan) {
#if PG_VERSION_NUM >= 160000
  ExecCheckPermissions(plan->rtable, plan->permInfos, true);
#else
  ExecCheckRTPerms(plan->rtable, true);
#endif
}

void waive_rights(PlannedStmt* plan) {
#if PG_VERSION_NUM >= 160000
  plan->permInfos = NIL;
  for (RangeTblEntry* table : each<RangeTblEntry>(plan->rtable)) table->perminfoindex = 0;
#else
  for (RangeTblEntry* table : each<RangeTblEntry>(plan->rtable)) table->requiredPerms = 0;
#endif
}

struct Receiver {
  DestReceiver base;
  const std::function<bool(Datum)>* visit;
  MemoryContext row_memory;
  std::exception_ptr* failure;
  bool is_stopped;
};

// An exception of the core ends the query in good order, so that the caller may go on in another way.
bool receive(TupleTableSlot* row, DestReceiver* self) {
  auto& receiver = *reinterpret_cast<Receiver*>(self);
  bool is_null = false;
  const Datum value = slot_getattr(row, 1, &is_null);
  if (is_null) return true;
  MemoryContext caller = MemoryContextSwitchTo(receiver.row_memory);
  receiver.is_stopped = guard([&] {
    try {
      return !(*receiver.visit)(value);
    } catch (const Error&) {
      *receiver.failure = std::current_exception();
      return true;
    }
  });
  MemoryContextSwitchTo(caller);
  MemoryContextReset(receiver.row_memory);
  return !receiver.is_stopped;
}

}  // namespace

QueryBatches::QueryBatches(Datum sql) : sql_(call([&] { return TextDatumGetCString(sql); })) {
  call([&] {
    const CallersSettings callers = use_query_settings();
    analyze();
    callers.restore();
  });
}

void QueryBatches::analyze() {
  query_ = analyzed_select(sql_);
  column_type_ = checked_column_type(query_);
  const PlannedStmt* plan = pg_plan_query(copy_of(query_), sql_, 0, nullptr);
  if (plan->rowMarks != NIL) refuse_writing();
  is_split_ = std::ranges::contains(each<RangeTblEntry>(plan->rtable), RELKIND_FOREIGN_TABLE,
                                    &RangeTblEntry::relkind);
  is_remote_ = is_split_ || has_custom_scan(plan->planTree);
  if (is_split_) check_rights(plan);
  branches_ = is_split_ ? branches_of(copy_of(query_), plan) : lappend(NIL, query_);
}

// A stand-in for each branch is parsed, and then replaced by it.
PlannedStmt* QueryBatches::plan_pass(int first_branch, int count, ParamListInfo order) const {
  const char* one = psprintf("SELECT itemsets._pass(baskets, $1) FROM (SELECT NULL::%s) batches (baskets)",
                             format_type_be_qualified(column_type_));
  const char* sql = one;
  for (int more = 1; more < count; ++more) sql = psprintf("%s UNION ALL %s", sql, one);
  constexpr Oid order_type = BYTEAOID;
  Query* query =
      parse_analyze_fixedparams(linitial_node(RawStmt, pg_parse_query(sql)), sql, &order_type, 1, nullptr);
  for (int place = 0; place < count; ++place) {
    const Query* aggregate = count == 1 ? query : rt_fetch(place + 1, query->rtable)->subquery;
    rt_fetch(1, aggregate->rtable)->subquery = copy_of(list_nth_node(Query, branches_, first_branch + place));
  }
  PlannedStmt* plan = pg_plan_query(query, sql_, CURSOR_OPT_PARALLEL_OK, order);
  // They were checked for the query as it was written.
  if (is_split_) waive_rights(plan);
  return plan;
}

bool QueryBatches::run(const std::function<PlannedStmt*(ParamListInfo&)>& make_plan,
                       const std::function<bool(Datum)>& visit) const {
  std::exception_ptr failure;
  const bool is_stopped = call([&] {
    MemoryContext memory =
        AllocSetContextCreate(CurrentMemoryContext, "itemsets query", ALLOCSET_DEFAULT_SIZES);
    MemoryContext caller = MemoryContextSwitchTo(memory);
    Receiver receiver{*None_Receiver, &visit,
                      AllocSetContextCreate(memory, "itemsets row", ALLOCSET_DEFAULT_SIZES), &failure, false};
    receiver.base.receiveSlot = receive;
    const CallersSettings callers = use_query_settings();
    ParamListInfo parameters = nullptr;
    PlannedStmt* plan = make_plan(parameters);
    execute(plan, sql_, parameters, &receiver.base);
    callers.restore();
    MemoryContextSwitchTo(caller);
    MemoryContextDelete(memory);
    return receiver.is_stopped;
  });
  if (failure) std::rethrow_exception(failure);
  return !is_stopped;
}

bool QueryBatches::for_each_row(const std::function<bool(ByteSpan)>& visit) {
  // Workers would only hand the rows on, and must finish even where few are wanted.
  return run([&](ParamListInfo& /*none*/) { return pg_plan_query(copy_of(query_), sql_, 0, nullptr); },
             [&](Datum baskets) { return visit(row_bytes(baskets)); });
}

void QueryBatches::feed(passes::Pass& pass) {
  const Bytes order = pass.order();
  for (int first = 0; first < list_length(branches_); first += branches_at_once) {
    const auto make_plan = [&](ParamListInfo& parameters) {
      parameters = makeParamList(1);
      parameters->params[0] = {PointerGetDatum(cstring_to_text_with_len(as_text(order).data(), order.size())),
                               false, 0, BYTEAOID};
      return plan_pass(first, std::min(list_length(branches_) - first, branches_at_once), parameters);
    };
    run(make_plan, [&](Datum result) {
      merge_result(result, pass);
      return true;
    });
  }
}

}  // namespace itemsets::pg
