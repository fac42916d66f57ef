// The fingerprint covers whatever changes lines without firing a trigger: the files of the tables (TRUNCATE,
// rewrites, partitions that come and go, a restore), the triggers themselves, and the meaning of views,
// functions and enums.
#pragma once

#include "stream/definition/stream.hpp"
#include "stream/source/purity.hpp"

namespace itemsets::stream {

struct SourceState {
  uint64 fingerprint;
  const char* problem;  // why changes may go unlogged, or nullptr
  List* named;          // the views and tables that a query on the source names
  List* tables;         // with their partitions, and the tables that inherit from them
  List* indexes;
  List* makers;  // the transactions that last changed them or their triggers
  Dependencies dependencies;
  bool is_permitted;  // whether the owner may read it
  bool has_order_index;
  bool has_chunks;   // TimescaleDB's
  bool packs_lines;  // in compressed chunks or in arrays, so that few pages may hold very many

  // False if the active snapshot may not show what the fingerprint describes, or this transaction could
  // change the source again and leave the same fingerprint.
  bool is_settled() const;
  // Whether a table has got another file since the active snapshot was taken, to which it may then look
  // empty.
  bool was_rewritten() const;
};

// Locks the relations that are named, but no partition. Raises an error if the stream is suspended.
SourceState source_state(const Stream& stream);

}  // namespace itemsets::stream
