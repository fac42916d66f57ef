#include "core/runtime/threads.hpp"
// The core's headers come before PostgreSQL's.
#include "pg/boundary.hpp"
#include "pg/settings.hpp"
#include "pg/slow_search.hpp"

namespace itemsets::pg {
namespace {

// Static, since noting an exception must not allocate.
struct {
  ErrorData* from_backend;
  int sqlstate;
  char message[512];
  char hint[512];
} noted;

int sqlstate_of(ErrorKind kind) {
  switch (kind) {
    case ErrorKind::invalid_argument:
      return ERRCODE_INVALID_PARAMETER_VALUE;
    case ErrorKind::not_finite:
      return ERRCODE_DATA_EXCEPTION;
    case ErrorKind::overflow:
      return ERRCODE_NUMERIC_VALUE_OUT_OF_RANGE;
    case ErrorKind::damaged_value:
      return ERRCODE_INVALID_BINARY_REPRESENTATION;
    case ErrorKind::wrong_type:
      return ERRCODE_DATATYPE_MISMATCH;
    case ErrorKind::memory_limit:
      return ERRCODE_CONFIGURATION_LIMIT_EXCEEDED;
    case ErrorKind::size_limit:
      return ERRCODE_PROGRAM_LIMIT_EXCEEDED;
    case ErrorKind::too_deep:
      return ERRCODE_STATEMENT_TOO_COMPLEX;
  }
  return ERRCODE_INTERNAL_ERROR;
}

void note(int sqlstate, const char* message, const char* hint = "") {
  noted.from_backend = nullptr;
  noted.sqlstate = sqlstate;
  strlcpy(noted.message, message, sizeof noted.message);
  strlcpy(noted.hint, hint, sizeof noted.hint);
}

}  // namespace

void detail::note_current_exception() noexcept {
  try {
    throw;
  } catch (const BackendError& error) {
    noted.from_backend = error.data;
  } catch (const Error& error) {
    note(sqlstate_of(error.kind()), error.what(), error.hint().c_str());
  } catch (const std::bad_alloc&) {
    note(ERRCODE_OUT_OF_MEMORY, "out of memory");
  } catch (const std::exception& error) {
    note(ERRCODE_INTERNAL_ERROR, error.what());
  } catch (...) {
    note(ERRCODE_INTERNAL_ERROR, "unknown exception");
  }
}

void detail::report_noted_exception() {
  if (noted.from_backend != nullptr) ReThrowError(noted.from_backend);
  const bool hit_ceiling = noted.sqlstate == ERRCODE_CONFIGURATION_LIMIT_EXCEEDED && is_at_memory_ceiling();
  ereport(ERROR, errcode(noted.sqlstate), errmsg("%s", noted.message),
          hit_ceiling
              ? errdetail("It is capped at %zu kB by itemsets.memory_ceiling, which a superuser sets.",
                          max_memory_bytes() / 1024)
              : 0,
          noted.hint[0] != '\0' ? errhint("%s", noted.hint) : 0);
}

void detail::call_backend(void (*function)(const void*), const void* argument) {
  MemoryContext context = CurrentMemoryContext;
  ErrorData* volatile error = nullptr;
  PG_TRY();
  {
    function(argument);
  }
  PG_CATCH();
  {
    MemoryContextSwitchTo(context);
    error = CopyErrorData();
    FlushErrorState();
  }
  PG_END_TRY();
  if (error != nullptr) throw BackendError{error};
}

void connect_interrupts() {
  host.interrupt_pending = &InterruptPending;
  host.service_interrupt = [] {
    call([] {
      CHECK_FOR_INTERRUPTS();
      SlowSearchNotice::send_if_due();
    });
  };
}

}  // namespace itemsets::pg
