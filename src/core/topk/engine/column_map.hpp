#pragma once

#include "core/topk/engine/screen.hpp"

namespace itemsets {

// Renumbers some of a node's columns from zero, and leaves out the rest.
class ColumnMap {
 public:
  // Where select() puts the rows and lines that stay. Each has room for all of them, and for line_padding
  // more.
  struct Selection {
    uint32_t* old_rows;  // for each row
    uint32_t* starts;    // likewise, and the end of the last
    uint32_t* columns;   // for each line, as it was numbered before
    uint32_t* row_of;
    uint32_t* offsets;  // where it was in its row
  };

  void assign(size_t column_count, std::span<const uint32_t> kept);

  // Leaves out the rows that keep fewer than `least` lines, and returns how many stay.
  uint32_t select(const FlatRows& rows, uint32_t least, const Selection& to) const;

  uint32_t operator[](uint32_t kept_column) const { return places_[kept_column]; }

 private:
  Vector<uint32_t> places_;
  Vector<uint32_t> bits_;  // of the kept columns
  size_t used_words_ = 0;
};

}  // namespace itemsets
