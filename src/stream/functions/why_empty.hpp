// The column why_empty of itemsets.streams. Runs inside guard(), as_owner() and in_savepoint().
#pragma once

#include "stream/source/table_source.hpp"

namespace itemsets::stream {

// Nothing if the stream's views have rows. Only the owner is told of values in the source.
std::optional<std::string> why_empty(const Stream& stream, const Store& store, bool is_for_owner);

// The range of the current window, if there is one yet.
std::optional<Range> current_window(const Stream& stream, const Store& store, const TableSource& source);

}  // namespace itemsets::stream
