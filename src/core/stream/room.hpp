// How much of a stream's lines one read or refresh may hold, and where the rest go.
#pragma once

#include "core/baskets/wire.hpp"

namespace itemsets::stream {

// A temporary file.
class Spill {
 public:
  virtual ~Spill() = default;

  // Returns where they are.
  virtual uint64_t write(ByteSpan bytes) = 0;
  virtual Bytes read(uint64_t place, size_t size) = 0;
};

class Room {
 public:
  Room(size_t memory, Spill& spill) : memory_(memory), spill_(spill) {}

  size_t memory() const { return memory_; }
  Spill& spill() const { return spill_; }

  // A piece leaves room for the sums of a pass.
  static uint64_t most_piece_lines(size_t memory) {
    return std::clamp<size_t>(memory / 512, 2, size_t{1} << 21);
  }
  // That one query may collect, and then be decoded from.
  static uint64_t most_collected_lines(size_t memory) { return memory / 64; }
  // A larger window is sure not to be mined in memory.
  uint64_t most_mined_lines() const { return memory_ / 32; }

  // Whether a piece of this size may stay in memory, for which it is then counted.
  bool takes(size_t bytes) {
    constexpr size_t memory_parts = 8;
    if (piece_bytes_ + bytes > memory_ / memory_parts) return false;
    piece_bytes_ += bytes;
    return true;
  }

 private:
  size_t memory_;
  Spill& spill_;
  size_t piece_bytes_ = 0;
};

}  // namespace itemsets::stream
