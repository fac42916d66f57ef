// Which items some lines have. Runs inside guard() and in_savepoint().
#pragma once

#include <format>

#include "core/baskets/value.hpp"
// The core's headers come before PostgreSQL's.
#include "pg/datums.hpp"
#include "stream/source/statement.hpp"

namespace itemsets::stream {

// `lines` follows FROM, and has a column `item`.
inline Names items_in(std::string_view lines, const Statement& statement) {
  Names items(NameKind::text);
  statement.run(
      std::format("SELECT itemsets.collect(0, item) FROM (SELECT DISTINCT item FROM {}) items", lines),
      [&](TupleTableSlot* row) {
        if (row->tts_isnull[0]) return;
        items = decode(Value(pg::call([&] { return pg::bytes_of(row->tts_values[0]); }))).item_names;
      });
  return items;
}

}  // namespace itemsets::stream
