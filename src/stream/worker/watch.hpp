// Makes the worker give way: when its time is up, and to whoever waits for it.
#pragma once

#include "stream/source/fingerprint.hpp"

namespace itemsets::stream {

enum class Halt : uint8 { none, out_of_time, gave_way };

// Call it once, when the worker has connected.
void start_watching();

// Whether a command such as DROP DATABASE waits for every session to leave.
bool is_database_wanted();

// While it lives, a turn at that stream is cancelled as a query would be. Runs inside guard().
class Watch {
 public:
  explicit Watch(TimestampTz deadline);
  ~Watch();
  Watch(const Watch&) = delete;
  Watch& operator=(const Watch&) = delete;

  // It holds locks on these and, until the transaction ends, on the database. It gives way if another process
  // waits for one.
  void reading(const List* relations);
  // It holds nothing, and now and then asks is_wanted().
  void mining(std::function<bool()> is_wanted);
  void saving();

  Halt halt() const;
};

}  // namespace itemsets::stream
