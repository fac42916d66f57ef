// Writing baskets as a transaction file of SPMF or FIMI.
#pragma once

#include "core/baskets/batch.hpp"

namespace itemsets::spmf {

enum class Utilities { written, left_out };

// Calls emit(line) for each line of the file, without its ending. The baskets go in the order of their keys.
void write(const Batch& batch, Utilities utilities, const std::function<void(std::string_view)>& emit);

}  // namespace itemsets::spmf
