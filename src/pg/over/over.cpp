#include "pg/over/over.hpp"

#include "pg/over/query_batches.hpp"
#include "pg/progress.hpp"

namespace itemsets::pg {
namespace {

constexpr int most_tries = 3;

// False if they do not fit after all.
bool answer_in_memory(passes::Passes& passes, const Ways& ways) {
  const auto fetch_and_answer = [&] {
    const std::optional<Bytes> bytes = passes.fetch_if_small();
    if (!bytes) return false;
    const Value value(*bytes);
    if (value.line_count() > 0) ways.in_memory(value);
    return true;
  };
  return if_it_fits(fetch_and_answer).value_or(false);
}

void answer_once(QueryBatches& batches, const Ways& ways) {
  passes::Passes passes(batches, max_memory_bytes());
  if (batches.is_remote()) {
    try {
      passes.give_up_if_small_after(ways.remote_passes_before_fetching);
      return ways.in_passes(passes);
    } catch (const passes::SmallEnoughToFetch&) {
      passes.give_up_if_small_after(std::nullopt);
    }
  }
  if (!answer_in_memory(passes, ways)) ways.in_passes(passes);
}

}  // namespace

void answer_over(FunctionCallInfo fcinfo, const Ways& ways) {
  if (PG_ARGISNULL(0)) return;
  const ShownProgress progress;
  QueryBatches batches(PG_GETARG_DATUM(0));
  for (int tries = 1;; ++tries) {
    try {
      return answer_once(batches, ways);
    } catch (const passes::BatchesChanged&) {
      if (tries == most_tries) break;
    }
  }
  call([] {
    ereport(ERROR, errcode(ERRCODE_T_R_SERIALIZATION_FAILURE),
            errmsg("the query's batches changed between passes, %d times in a row", most_tries),
            errhint("It must give the same rows each time. Leave out volatile functions, and batches that "
                    "are still being written on other servers."));
  });
}

}  // namespace itemsets::pg
