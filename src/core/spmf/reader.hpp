// Reading the transaction files of SPMF and FIMI; docs/spmf.md says what they may hold.
#pragma once

#include "core/baskets/batch.hpp"

namespace itemsets::spmf {

// What reading throws for text that is no such file.
struct MalformedLine {
  size_t number;        // from 1, counting every line
  std::string problem;  // may quote the file
  const char* hint;
};

// Whether the items take the names that @ITEM lines give them, if there are any.
enum class ItemNames { used, ignored };

// The baskets have the keys 1, 2, 3, in the order of the file.
Batch read(std::string_view text, ItemNames item_names = ItemNames::used);

}  // namespace itemsets::spmf
