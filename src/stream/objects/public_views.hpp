// Making the views that users read. It runs as the stream's owner.
#pragma once

#include "stream/objects/anchor.hpp"

namespace itemsets::stream {

// Makes the wanted views, or brings them up to date, and drops the others. Grants stay.
void update_views(const Stream& stream, const PublicViews& existing, ViewSet wanted, const ShownTypes& types);

// Whether a view of the user's is built on it.
bool has_dependents(Oid view);

}  // namespace itemsets::stream
