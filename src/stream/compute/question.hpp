// A stream's definition, as the core takes it. Runs inside guard().
#pragma once

#include "core/stream/timeline.hpp"
#include "stream/definition/stream.hpp"

namespace itemsets::stream {

Batching batching_of(const Definition& definition);
Question question_of(const Definition& definition);
// That of the question, without the work of reading the rest.
uint64_t meaning_of(const Definition& definition);

}  // namespace itemsets::stream
