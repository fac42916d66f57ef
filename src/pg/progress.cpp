#include "pg/progress.hpp"

#include "pg/rows.hpp"

extern "C" {
#include <catalog/pg_authid.h>
#include <pgstat.h>
#include <utils/acl.h>
#include <utils/builtins.h>
}

namespace itemsets::pg {
namespace {

using passes::Phase;
using passes::Progress;

// The last slots, which no command of PostgreSQL's uses: a call may run inside COPY. No command is started,
// so its views show nothing.
enum Slot : uint8_t { stamp_slot = PGSTAT_NUM_PROGRESS_PARAM - 3, done_slot, total_slot };

// A slot outlives its process. So the stamp has the process id, above the pass and the phase.
constexpr int phase_bits = 8;
constexpr int process_shift = 32;
constexpr uint32_t most_passes = (1U << (process_shift - phase_bits)) - 1;

constexpr std::array<const char*, std::to_underlying(Phase::count)> phase_names{
    "reading", "counting items", "checking keys", "searching", "pricing", "mining", "storing"};

int shown_count = 0;

void write_slots(int64 stamp, const Progress& progress) {
  constexpr std::array<int, 3> slots{stamp_slot, done_slot, total_slot};
  const std::array values{stamp, static_cast<int64>(progress.batches_done),
                          static_cast<int64>(progress.batches_total)};
  pgstat_progress_update_multi_param(slots.size(), slots.data(), values.data());
}

void show(const Progress& progress) {
  write_slots(int64{MyProcPid} << process_shift | int64{std::min(progress.pass, most_passes)} << phase_bits |
                  std::to_underlying(progress.phase),
              progress);
}

std::optional<Progress> progress_of(const PgBackendStatus& backend) {
  const auto stamp = static_cast<uint64>(backend.st_progress_param[stamp_slot]);
  const uint8_t phase = stamp;
  if (std::cmp_not_equal(stamp >> process_shift, backend.st_procpid) || phase >= phase_names.size() ||
      !(has_privs_of_role(GetUserId(), ROLE_PG_READ_ALL_STATS) ||
        has_privs_of_role(GetUserId(), backend.st_userid)))
    return std::nullopt;
  return Progress{Phase{phase}, static_cast<uint32_t>(stamp >> phase_bits) & most_passes,
                  static_cast<uint64_t>(backend.st_progress_param[done_slot]),
                  static_cast<uint64_t>(backend.st_progress_param[total_slot])};
}

const PgBackendStatus& backend_at(int place) {
#if PG_VERSION_NUM >= 160000
  return pgstat_get_local_beentry_by_index(place + 1)->backendStatus;
#else
  return pgstat_fetch_stat_local_beentry(place + 1)->backendStatus;
#endif
}

}  // namespace

ShownProgress::ShownProgress() {
  if (shown_count++ > 0) return;
  passes::show_progress = show;
  passes::begin_phase(Phase::reading);
}

ShownProgress::~ShownProgress() {
  if (--shown_count > 0) return;
  passes::show_progress = nullptr;
  write_slots(0, {});
}

SQL_FUNCTION(itemsets_progress) {
  struct Shown {
    int process;
    Progress progress;
  };
  start_rows(fcinfo);
  const int backend_count = pgstat_fetch_stat_numbackends();
  auto* shown = static_cast<Shown*>(palloc(backend_count * sizeof(Shown)));
  size_t count = 0;
  for (int place = 0; place < backend_count; ++place)
    if (const std::optional<Progress> progress = progress_of(backend_at(place)))
      shown[count++] = {backend_at(place).st_procpid, *progress};
  guard([&] {
    add_rows(fcinfo, count, [&](size_t index, Row& row) {
      const Progress& progress = shown[index].progress;
      row.add(Int32GetDatum(shown[index].process))
          .add(CStringGetTextDatum(phase_names[std::to_underlying(progress.phase)]))
          .add(UInt32GetDatum(progress.pass), progress.pass == 0)
          .add(UInt64GetDatum(progress.batches_done))
          .add(UInt64GetDatum(progress.batches_total), progress.batches_total == 0);
    });
  });
  PG_RETURN_VOID();
}

}  // namespace itemsets::pg
