#include <cmath>

#include "stream/source/calendar.hpp"

extern "C" {
#include <utils/date.h>
}

namespace itemsets::stream {
namespace {

// These count from the year 2000.
constexpr Timestamp first_monday = 366 * USECS_PER_DAY;
// Far enough from the limits of a timestamp for the batches around them.
constexpr int64 earliest_day = -6'000 * 365;
constexpr int64 latest_day = 200'000 * 365;

Timestamp plus(Timestamp time, Interval interval) {
  return DatumGetTimestamp(
      DirectFunctionCall2(timestamp_pl_interval, TimestampGetDatum(time), IntervalPGetDatum(&interval)));
}

}  // namespace

Calendar::Calendar(const Definition& definition, Oid type)
    : type_(type),
      length_(definition.has(arg::batch_interval) ? definition.interval(arg::batch_interval) : Interval{}),
      offset_(definition.interval(arg::batch_offset)) {}

TimestampTz Calendar::instant_of(Datum value) const {
  const int64 day = type_ == DATEOID ? DatumGetDateADT(value) : DatumGetTimestamp(value) / USECS_PER_DAY;
  if (day < earliest_day || day > latest_day) return day < 0 ? DT_NOBEGIN : DT_NOEND;
  if (type_ == TIMESTAMPTZOID) return DatumGetTimestampTz(value);
  return DatumGetTimestampTz(
      DirectFunctionCall1(type_ == DATEOID ? date_timestamptz : timestamp_timestamptz, value));
}

Datum Calendar::value_at(TimestampTz instant) const {
  if (type_ == TIMESTAMPTZOID) return TimestampTzGetDatum(instant);
  return DirectFunctionCall1(type_ == DATEOID ? timestamptz_date : timestamptz_timestamp,
                             TimestampTzGetDatum(instant));
}

Timestamp Calendar::wall_clock_of(Datum value) const {
  if (type_ == TIMESTAMPOID) return DatumGetTimestamp(value);
  return DatumGetTimestamp(
      DirectFunctionCall1(type_ == DATEOID ? date_timestamp : timestamptz_timestamp, value));
}

Datum Calendar::start_of(int64 batch) const {
  Interval since = {};
  if (__builtin_mul_overflow(batch, microseconds_in(length_), &since.time) ||
      __builtin_mul_overflow(batch, length_.month, &since.month))
    ereport(ERROR, errcode(ERRCODE_DATETIME_VALUE_OUT_OF_RANGE), errmsg("timestamp out of range"));
  const Datum wall =
      TimestampGetDatum(plus(is_elapsed() ? first_monday : plus(first_monday, since), offset_));
  if (type_ != TIMESTAMPTZOID) return type_ == DATEOID ? DirectFunctionCall1(timestamp_date, wall) : wall;
  const TimestampTz start = DatumGetTimestampTz(DirectFunctionCall1(timestamp_timestamptz, wall));
  return TimestampTzGetDatum(is_elapsed() ? plus(start, since) : start);
}

int64 Calendar::batch_of(Datum value) const {
  constexpr double mean_month = DAYS_PER_YEAR / MONTHS_PER_YEAR * USECS_PER_DAY;
  const double since = is_elapsed() ? DatumGetTimestampTz(value) - DatumGetTimestampTz(start_of(0))
                                    : wall_clock_of(value) - plus(first_monday, offset_);
  auto batch =
      static_cast<int64>(std::floor(since / (length_.month * mean_month + microseconds_in(length_))));
  // A change of clocks, or months of unequal length, can put that one off.
  const auto starts_later = [&](int64 number) {
    return type_ == DATEOID ? DatumGetDateADT(start_of(number)) > DatumGetDateADT(value)
                            : DatumGetTimestamp(start_of(number)) > DatumGetTimestamp(value);
  };
  while (starts_later(batch)) --batch;
  while (!starts_later(batch + 1)) ++batch;
  return batch;
}

}  // namespace itemsets::stream
