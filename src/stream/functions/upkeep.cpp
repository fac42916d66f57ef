// refresh, rebuild, verify and stream_baskets.
#include "stream/compute/read.hpp"
// The core's headers come before PostgreSQL's.
#include "pg/datums.hpp"
#include "stream/functions/group_argument.hpp"
#include "stream/objects/expressions.hpp"
#include "stream/objects/public_views.hpp"
#include "stream/objects/redefine.hpp"

extern "C" {
#include <catalog/objectaddress.h>
#include <parser/analyze.h>
#include <parser/parser.h>
#include <storage/lmgr.h>
}

namespace itemsets::stream {
namespace {

using pg::call;

void require_latest(const TableStore& store) {
  const uint64_t seen = store.version();
  call([] { PushActiveSnapshot(GetLatestSnapshot()); });
  const bool is_latest = store.version() == seen;
  call([&] {
    PopActiveSnapshot();
    if (!is_latest)
      ereport(ERROR, errcode(ERRCODE_T_R_SERIALIZATION_FAILURE),
              errmsg("could not serialize access due to concurrent update"));
  });
}

// Under the upkeep_lock.
void refresh(const Stream& stream, bool afresh) {
  CommandCounterIncrement();
  PushActiveSnapshot(GetTransactionSnapshot());
  pg::guard([&] {
    const CallMemory memory(CallMemory::Use::refreshing);
    const TableStore store(stream.id);
    require_latest(store);
    Request request = request_for(stream, call([&] { return views_of(stream).existing(); }));
    request.purpose = Answers::Purpose::to_store;
    as_owner(stream, [&] {
      bool is_current = false;
      // A TRUNCATE of the source, and the sales behind it, are not to wait for mining.
      in_savepoint([&] { is_current = Standing(stream, store, request).is_current; });
      if (is_current && !afresh) return;
      with_fitting_snapshot([&] {
        Update update(stream, request, store,
                      afresh ? Update::Basis::source_alone : Update::Basis::stored_lines);
        update.answer();
        update.save();
      });
    });
  });
  PopActiveSnapshot();
}

void distrust_stored(const Stream& stream) {
  PushActiveSnapshot(GetLatestSnapshot());
  pg::guard([&] {
    const TableStore store(stream.id);
    Draft draft(store);
    save_distrusted(stream.id, draft, true);
  });
  PopActiveSnapshot();
}

// The bounds of the current window, and each group's top-k with a digest of its lines.
Bytes current_answer(const Store& store, const Part& part) {
  const History history = History::in(store);
  const KeptWindow* window = history.current();
  if (window == nullptr) return {};
  std::map<uint64_t, StoredAnswer> answers;
  store.scan(part.shelf(), window->id, std::nullopt, [&](uint64_t group, ByteSpan bytes) {
    (answers[group] = from_record<StoredAnswer>(bytes)).computed_at = 0;
  });
  Bytes bytes = to_record(window->range);
  bytes.append_range(to_record(answers | std::views::values));
  return bytes;
}

bool agrees_with_source(const Stream& stream) {
  const View& view = *view_ending("top_k");
  Request request = request_for(stream, ViewSet().set(view.place));
  request.depth = 1;
  const std::unique_ptr<Store> store = readers_store(stream);
  Update ours(stream, request, *store, Update::Basis::stored_lines);
  const uint64_t our_lines = ours.slide().digest_of_lines();
  ours.answer();
  const bool is_current = Standing(stream, *store, request).is_current;

  // Cuts are part of what the stream means. All else is found again, by a miner that has seen nothing.
  const NoStore nothing;
  Draft cuts(nothing);
  cuts.put({Shelf::windows}, History{{}, History::in(*store).cuts, 0});
  KeptGroups fresh;
  Update plain(stream, request, cuts, Update::Basis::source_alone, fresh);
  plain.answer();
  return current_answer(is_current ? *store : ours.draft(), *view.part) ==
             current_answer(plain.draft(), *view.part) &&
         our_lines == plain.slide().digest_of_lines();
}

// It plans nothing, since the planner would run the source's functions as the caller.
void require_whole_view_of(Oid source) {
  const char* sql = psprintf("TABLE %s", qualified_name(source));
  Query* query = parse_analyze_fixedparams(linitial_node(RawStmt, raw_parser(sql, RAW_PARSE_DEFAULT)), sql,
                                           nullptr, 0, nullptr);
  const Analysis* analysis = analyse_query(query, GetUserId());
  if (!analysis->is_permitted)
    aclcheck_error(ACLCHECK_NO_PRIV, get_relkind_objtype(get_rel_relkind(source)), get_rel_name(source));
  if (analysis->hides_rows)
    ereport(ERROR, errcode(ERRCODE_INSUFFICIENT_PRIVILEGE),
            errmsg("row security hides part of %s from this role", get_rel_name(source)));
}

}  // namespace

SQL_FUNCTION(itemsets_refresh) {
  enum { name_arg, wait_arg };
  const Oid anchor = owned_anchor(fcinfo->args[name_arg]);
  require_writable();
  const bool waits = PG_ARGISNULL(wait_arg) || PG_GETARG_BOOL(wait_arg);
  if (!waits && !ConditionalLockRelationOid(anchor, upkeep_lock)) PG_RETURN_BOOL(false);
  refresh(open_stream(anchor, upkeep_lock), false);
  PG_RETURN_BOOL(true);
}

SQL_FUNCTION(itemsets_rebuild) {
  const Oid anchor = owned_anchor(fcinfo->args[arg::name]);
  require_writable();
  const Stream stream = open_stream(anchor, upkeep_lock);
  const Caller caller = become_owner(stream);
  const bool needs_triggers = pg::guard([&] {
    bool has_problem = false;
    in_savepoint([&] { has_problem = call([&] { return source_state(stream).problem != nullptr; }); });
    return has_problem;
  });
  distrust_stored(stream);
  provide_dump_table(stream);
  const PublicViews views = views_of(stream);
  const ViewSet wanted = stream.definition.wanted_views() | views.existing();
  if (needs_triggers) {
    redefine(stream, as_it_stands(stream), true);
  } else if (wanted != views.existing()) {
    lock_objects(stream, false);
    update_views(stream, views, wanted, types_of(lines_of(stream.lines_view())));
  }
  return_to(caller);
  // Making triggers locks writers out until the commit, so mining is then left to the next refresh.
  if (!needs_triggers) refresh(stream, true);
  PG_RETURN_NULL();
}

SQL_FUNCTION(itemsets_verify) {
  const Stream stream = open_stream(owned_anchor(fcinfo->args[arg::name]), AccessShareLock);
  bool agrees = false;
  pg::guard([&] {
    const CallMemory memory(CallMemory::Use::reading);
    as_owner(stream, [&] { with_fitting_snapshot([&] { agrees = agrees_with_source(stream); }); });
  });
  PG_RETURN_BOOL(agrees);
}

SQL_FUNCTION(itemsets_stream_baskets) {
  enum { name_arg, group_key_arg };
  const Stream stream = open_stream(existing_anchor(fcinfo->args[name_arg]), AccessShareLock);
  const Oid source = lines_of(stream.lines_view()).source;
  require_whole_view_of(source);
  return pg::guard([&] {
    const CallMemory memory(CallMemory::Use::reading);
    const std::optional<GroupKey> only_group = group_argument(stream, fcinfo->args[group_key_arg]);
    Bytes baskets;
    as_owner(stream, [&] {
      const std::unique_ptr<Store> store = readers_store(stream);
      with_fitting_snapshot(
          [&] { baskets = Update(stream, {}, *store, readers_basis()).slide().baskets(only_group); });
    });
    return pg::return_baskets(fcinfo, Value(baskets));
  });
}

}  // namespace itemsets::stream
