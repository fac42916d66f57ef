#include "stream/source/statement.hpp"

extern "C" {
#include <executor/executor.h>
#include <executor/tstoreReceiver.h>
#include <storage/bufmgr.h>
#include <tcop/tcopprot.h>
#include <utils/guc.h>
}

namespace itemsets::stream {
namespace {

struct Result {
  Tuplestorestate* rows;
  TupleTableSlot* row;
  MemoryContext row_memory;
};

// Planning has locked them.
uint64_t pages_read_by(const PlannedStmt* plan) {
  uint64_t pages = 0;
  for (const RangeTblEntry* entry : each<RangeTblEntry>(plan->rtable)) {
    if (entry->rtekind != RTE_RELATION || entry->relkind != RELKIND_RELATION || entry->inh) continue;
    Relation table = table_open(entry->relid, NoLock);
    pages += RelationGetNumberOfBlocks(table);
    table_close(table, NoLock);
  }
  return pages;
}

// It has no row if it was not run.
Result execute(const char* sql, std::span<const ParamExternData> values, const char* search_path,
               HiddenInputs* inputs, std::optional<uint64_t> most_pages) {
  MemoryContext caller = MemoryContextSwitchTo(CurTransactionContext);
  ParamListInfo parameters = makeParamList(values.size());
  std::ranges::copy(values, parameters->params);
  auto* types = static_cast<Oid*>(palloc(values.size() * sizeof(Oid)));
  std::ranges::transform(values, types, &ParamExternData::ptype);
  Query* query =
      linitial_node(Query, pg_analyze_and_rewrite_fixedparams(linitial_node(RawStmt, pg_parse_query(sql)),
                                                              sql, types, values.size(), nullptr));
  const int settings_level = NewGUCNestLevel();
  if (search_path != nullptr) use_setting("search_path", search_path);

  Result result = {tuplestore_begin_heap(false, false, work_mem), nullptr,
                   AllocSetContextCreate(CurTransactionContext, "itemsets row", ALLOCSET_DEFAULT_SIZES)};
  DestReceiver* receiver = CreateDestReceiver(DestTuplestore);
  SetTuplestoreDestReceiverParams(receiver, result.rows, CurTransactionContext, false, nullptr, nullptr);
  // What a function reads in a parallel worker would go unseen.
  const int options = inputs != nullptr && inputs->may_be_in_functions ? 0 : CURSOR_OPT_PARALLEL_OK;
  const auto run = [&] {
    PlannedStmt* plan = pg_plan_query(query, sql, options, parameters);
    if (!most_pages || pages_read_by(plan) <= *most_pages)
      result.row =
          MakeSingleTupleTableSlot(pg::execute(plan, sql, parameters, receiver), &TTSOpsMinimalTuple);
  };
  inputs != nullptr ? watch_hidden_inputs(sql, inputs, std::ref(run)) : run();
  AtEOXact_GUC(false, settings_level);
  MemoryContextSwitchTo(caller);
  return result;
}

bool fetch(const Result& result) {
  CHECK_FOR_INTERRUPTS();
  ExecClearTuple(result.row);
  MemoryContextReset(result.row_memory);
  MemoryContext caller = MemoryContextSwitchTo(result.row_memory);
  const bool found = tuplestore_gettupleslot(result.rows, true, false, result.row);
  MemoryContextSwitchTo(caller);
  if (found)
    slot_getallattrs(result.row);
  else
    tuplestore_end(result.rows);
  return found;
}

}  // namespace

std::string Statement::parameter(Datum value, Oid type) {
  parameters_.push_back({value, false, PARAM_FLAG_CONST, type});
  return "$" + std::to_string(parameters_.size());
}

void Statement::run(const std::string& sql, const std::function<void(TupleTableSlot*)>& visit) const {
  run_if_within(std::nullopt, sql, visit);
}

bool Statement::run_if_within(std::optional<uint64_t> most_pages, const std::string& sql,
                              const std::function<void(TupleTableSlot*)>& visit) const {
  const Result result =
      pg::call([&] { return execute(sql.c_str(), parameters_, search_path_, inputs_, most_pages); });
  if (result.row == nullptr) return false;
  while (pg::call([&] { return fetch(result); })) visit(result.row);
  return true;
}

}  // namespace itemsets::stream
