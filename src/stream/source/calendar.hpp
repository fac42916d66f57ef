// Dates and timestamps as instants and as batches, in the time zone that is set.
#pragma once

#include "stream/definition/definition.hpp"

namespace itemsets::stream {

// Batches are numbered from Monday 1 January 2001. Up to an hour long they are stretches of elapsed time;
// longer ones follow the wall clock, through days of 23 and 25 hours.
class Calendar {
 public:
  // For values of that type.
  Calendar(const Definition& definition, Oid type);

  // Far times come to the limits of a timestamptz.
  TimestampTz instant_of(Datum value) const;
  Datum value_at(TimestampTz instant) const;
  // The next after it.
  Datum successor(Datum value) const {
    return type_ == DATEOID ? Int32GetDatum(DatumGetInt32(value) + 1)
                            : TimestampGetDatum(DatumGetTimestamp(value) + 1);
  }

  Datum start_of(int64 batch) const;
  int64 batch_of(Datum value) const;

 private:
  Timestamp wall_clock_of(Datum value) const;
  bool is_elapsed() const {
    return type_ == TIMESTAMPTZOID && length_.month == 0 && microseconds_in(length_) <= USECS_PER_HOUR;
  }

  Oid type_;
  Interval length_;
  Interval offset_;
};

}  // namespace itemsets::stream
