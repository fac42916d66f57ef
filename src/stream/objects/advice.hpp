// Messages about a definition that is valid, but may not be what was meant. They run as the stream's owner,
// before anything locks out writers.
#pragma once

#include "stream/definition/stream.hpp"
#include "stream/source/lines.hpp"

namespace itemsets::stream {

// If each instant is a batch of its own.
void advise_on_batches(const Definition& definition, Oid order_type);

// If containing or excluding misspells an item that the first lines of the source have.
void advise_on_items(const Definition& definition, const Lines& lines, Oid schema);

}  // namespace itemsets::stream
