// The rows of the search's first nodes, as views of the window's baskets.
#pragma once

#include "core/topk/engine/screen.hpp"
#include "core/topk/engine/sparse_table.hpp"
#include "core/window/window.hpp"

namespace itemsets {

// The rows of an item's node are its baskets, each up to that item. Those with fewer than `least_size` lines
// before it are left out.
void screen_rows(std::span<const Run> runs, uint32_t least_size, Screen& screen);
void list_rows(std::span<const Run> runs, uint32_t least_size, Vector<SparseRow>& rows);

// These append whole baskets.
void append_baskets(const WindowBatch& batch, Vector<SparseRow>& rows);
void append_baskets_with(const Window& window, std::span<const Rank> ascending, Vector<SparseRow>& rows);

void sign_rows(Vector<SparseRow>& rows);

}  // namespace itemsets
