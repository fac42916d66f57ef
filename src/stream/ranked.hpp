// Lists of itemsets as a stream stores them: arrays of itemsets._ranked.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/topk/itemset.hpp"
#include "stream/row_arrays.hpp"

namespace itemsets::stream {

// What a list of events says beside its itemsets.
struct EventThreshold {
  double support;
  bool exact;
};

// What a stored list says of one itemset.
struct Listed {
  Datum rank;
  Datum itemset;
  Datum utility;
  Datum support;
};

// Backend code.
std::span<Listed> listed_in(ArrayType* list);

// Both run inside guard().
Datum ranked_array(const Answer& answer, std::optional<EventThreshold> threshold = std::nullopt);
// From the text of an array of items. They are in UTF-8.
std::vector<std::string> items_of(Datum itemset);

}  // namespace itemsets::stream
