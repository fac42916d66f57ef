// The table or view of item_labels. It runs as the stream's owner.
#pragma once

#include "stream/definition/stream.hpp"

namespace itemsets::stream {

// SQL for the name of the item `i.item`, which is text; nullptr without item_labels. An item that is listed
// twice gets the name that sorts first.
const char* label_lookup(const Stream& stream, Oid item_type);

// Gives a notice if other columns than the first two are used, or if the first does not look like the item.
void explain_labels(const Stream& stream);

}  // namespace itemsets::stream
