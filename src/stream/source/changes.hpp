// Which baskets have changed since the last refresh: those that the log and this transaction's own notes
// name. All of it runs inside guard().
#pragma once

#include "stream/source/fingerprint.hpp"
#include "stream/source/lines.hpp"

namespace itemsets::stream {

struct Changes {
  // The values that one part of the basket key has among them.
  struct KeyPart {
    Oid type;
    ArrayBuildState* values;
    bool has_null;
  };

  std::optional<Names> keys;  // ascending; nothing if any basket may have changed
  std::vector<KeyPart> parts;
};

bool has_changes(const Stream& stream, const SourceState& source);

// Evaluates the basket key, so it runs as the owner. That can fail on the key of a row that has since been
// mended.
Changes changes_of(const Stream& stream, const SourceState& source, const Lines& lines);

}  // namespace itemsets::stream
