#pragma once

#include "core/window/window_batch.hpp"

namespace itemsets {

// Notices a basket that lies in two batches of a window.
class KeyRegister {
 public:
  // Registers the batches from `first_new` on. False if a key may now be there twice; the register is then
  // of no further use.
  bool add(const WindowBatches& batches, size_t first_new);
  void remove(const WindowBatch& batch);

 private:
  // Empty while the batches' key ranges lie apart, as those of serial numbers do.
  HashMap<uint64_t, bool> hashes_;
};

}  // namespace itemsets
