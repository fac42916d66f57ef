// The worker's turn at one stream: read, let go, mine, and then store, unless the stream has changed
// meanwhile.
#pragma once

#include "stream/identity.hpp"
// The core's headers come before PostgreSQL's.
#include "capture/capture.hpp"

namespace itemsets::stream {

// What the turns of one round have found.
struct Round {
  capture::Lane lane;
  std::optional<TimestampTz>
      due_again;  // when a stream should have another turn, whether or not anything is sold
};

// Both run inside guard(), outside any transaction.

// A failure is logged and stored.
void take_turn(Oid anchor, Round& round);

template <class Body>
void in_transaction(const Body& body) {
  MemoryContext memory = CurrentMemoryContext;
  try {
    pg::call([&] {
      SetCurrentStatementStartTimestamp();
      StartTransactionCommand();
      PushActiveSnapshot(GetTransactionSnapshot());
      MemoryContextSwitchTo(memory);
    });
    body();
    pg::call([&] {
      PopActiveSnapshot();
      CommitTransactionCommand();
      MemoryContextSwitchTo(memory);
    });
  } catch (...) {
    pg::call([&] {
      AbortOutOfAnyTransaction();
      MemoryContextSwitchTo(memory);
    });
    throw;
  }
}

}  // namespace itemsets::stream
