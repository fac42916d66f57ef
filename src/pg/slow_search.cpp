#include "pg/slow_search.hpp"

#include <optional>

#include "pg/boundary.hpp"
#include "pg/settings.hpp"

extern "C" {
#include <access/xact.h>
#include <utils/timeout.h>
#include <utils/timestamp.h>
}

namespace itemsets::pg {
namespace {

std::optional<TimeoutId> timer;
volatile sig_atomic_t is_due = 0;
TimestampTz noticed_statement = 0;  // by its start

// A signal handler. The searches already watch InterruptPending, so they need no clock of their own.
void ring() {
  is_due = 1;
  InterruptPending = 1;
}

void stop_timer() {
  if (timer) disable_timeout(*timer, false);
  is_due = 0;
}

}  // namespace

SlowSearchNotice::SlowSearchNotice() {
  const int delay = settings.notice_after_ms;
  if (delay == 0 || noticed_statement == GetCurrentStatementStartTimestamp()) return;
  call([&] {
    if (!timer) timer = RegisterTimeout(USER_TIMEOUT, ring);
    // It rings again and again, since the backend's own code may clear InterruptPending first.
    enable_timeout_every(*timer, TimestampTzPlusMilliseconds(GetCurrentTimestamp(), delay), delay);
  });
}

SlowSearchNotice::~SlowSearchNotice() { stop_timer(); }

void SlowSearchNotice::send_if_due() {
  if (is_due == 0) return;
  stop_timer();
  noticed_statement = GetCurrentStatementStartTimestamp();
  ereport(NOTICE, errmsg("the search for itemsets is taking long"),
          errhint("A lower max_size, a higher min_support or a smaller k would shorten it, and so would "
                  "leaving out the largest baskets with itemsets.limit_basket_size()."));
}

}  // namespace itemsets::pg
