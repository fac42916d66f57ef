#pragma once

#include "core/stream/room.hpp"
// The core's headers come before PostgreSQL's.
#include "pg/boundary.hpp"

extern "C" {
#include <storage/fd.h>
}

namespace itemsets::stream {

// It is made when it is first written, and outlasts transactions, as the worker's refresh does. Inside
// guard().
class SpillFile final : public Spill {
 public:
  SpillFile() = default;
  ~SpillFile() override;
  SpillFile(const SpillFile&) = delete;
  SpillFile& operator=(const SpillFile&) = delete;

  uint64_t write(ByteSpan bytes) override;
  Bytes read(uint64_t place, size_t size) override;

 private:
  std::optional<File> file_;
  uint64_t size_ = 0;
};

}  // namespace itemsets::stream
