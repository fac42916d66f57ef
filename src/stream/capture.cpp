#include "stream/capture.hpp"

#include "stream/change_log.hpp"

extern "C" {
#include <catalog/pg_trigger.h>
#include <commands/trigger.h>
#include <replication/logicalworker.h>
}

namespace itemsets::stream {
namespace {

// What the rows of one statement share.
struct Capture {
  Note* note;
  const int16* key_columns;
  Oid* key_types;  // nullptr if a changed row names no basket
  int key_width;
};

StreamId stream_of(const Trigger* trigger) {
  return trigger->tgnargs == 2 ? strtoll(trigger->tgargs[0], nullptr, 10) : 0;
}

Capture* prepare_capture(const TriggerData* event, MemoryContext memory) {
  const StreamId stream = stream_of(event->tg_trigger);
  auto* capture = static_cast<Capture*>(MemoryContextAllocZero(memory, sizeof(Capture)));
  capture->note = note_for(stream, stream != 0 && strcmp(event->tg_trigger->tgargs[1], "background") == 0);

  const Trigger* keyed = find_trigger(event->tg_relation->trigdesc, stream, TRIGGER_TYPE_INSERT);
  if (keyed == nullptr || keyed->tgnattr == 0) return capture;
  const int width = keyed->tgnattr;
  void* columns = MemoryContextAlloc(memory, width * sizeof(int16));
  capture->key_columns = static_cast<int16*>(memcpy(columns, keyed->tgattr, width * sizeof(int16)));
  auto* types = static_cast<Oid*>(MemoryContextAlloc(memory, width * sizeof(Oid)));
  for (int i = 0; i < width; ++i) {
    const auto* column = TupleDescAttr(RelationGetDescr(event->tg_relation), capture->key_columns[i] - 1);
    types[i] = getBaseType(column->atttypid);
    if (!can_log_type(types[i])) return capture;
  }
  capture->key_types = types;
  capture->key_width = width;
  return capture;
}

}  // namespace

const Trigger* find_trigger(const TriggerDesc* triggers, StreamId stream, int insert_flag) {
  for (int i = 0; triggers != nullptr && i < triggers->numtriggers; ++i) {
    const Trigger* trigger = &triggers->triggers[i];
    if (stream_of(trigger) == stream && (trigger->tgtype & TRIGGER_TYPE_INSERT) == insert_flag)
      return trigger;
  }
  return nullptr;
}

// Runs in the writer's transaction, so it evaluates nothing of the user's and touches nothing shared.
SQL_FUNCTION(itemsets_capture) {
  const auto* event = reinterpret_cast<TriggerData*>(fcinfo->context);
  if (!CALLED_AS_TRIGGER(fcinfo) || !TRIGGER_FIRED_AFTER(event->tg_event) ||
      !TRIGGER_FIRED_FOR_ROW(event->tg_event))
    ereport(ERROR, errcode(ERRCODE_E_R_I_E_TRIGGER_PROTOCOL_VIOLATED),
            errmsg("this function must be fired AFTER, FOR EACH ROW"));
  FmgrInfo* call_site = fcinfo->flinfo;
  if (call_site->fn_extra == nullptr) call_site->fn_extra = prepare_capture(event, call_site->fn_mcxt);
  const auto* capture = static_cast<Capture*>(call_site->fn_extra);

  if (capture->key_types == nullptr) {
    note_everything(capture->note);
    return 0;
  }
  note_key(capture->note, event->tg_trigslot, capture->key_columns, capture->key_types, capture->key_width);
  if (TRIGGER_FIRED_BY_UPDATE(event->tg_event))
    note_key(capture->note, event->tg_newslot, capture->key_columns, capture->key_types, capture->key_width);
  return 0;
}

// On the extension's tables. A publication FOR ALL TABLES sends their rows, which describe the publisher.
SQL_FUNCTION(itemsets_ignore_publisher) {
  if (!CALLED_AS_TRIGGER(fcinfo)) elog(ERROR, "not called as a trigger");
  const auto* event = reinterpret_cast<TriggerData*>(fcinfo->context);
  if (IsLogicalWorker()) return 0;
  return PointerGetDatum(TRIGGER_FIRED_BY_UPDATE(event->tg_event) ? event->tg_newtuple : event->tg_trigtuple);
}

}  // namespace itemsets::stream
