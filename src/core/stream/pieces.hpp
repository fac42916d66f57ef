// The stored lines of a stream. A piece is one segment: some baskets of one batch and group.
#pragma once

#include <memory>

#include "core/baskets/value.hpp"
#include "core/stream/source.hpp"
#include "core/stream/store.hpp"

namespace itemsets::stream {

struct Piece {
  uint64_t batch = 0;  // a hash of its batch's bounds
  uint64_t id = 0;     // a hash of that and its bytes
  uint64_t lines = 0;
  uint64_t digest = 0;  // of its lines; digests add up, however the lines are split
  int decimals = 0;
  Bytes outline;  // of its keys

  size_t place = 0;  // of its batch, in the present timeline

  auto fields(this auto& self) {
    return std::tie(self.batch, self.id, self.lines, self.digest, self.decimals, self.outline);
  }
};
using Pieces = Vector<Piece>;
using PieceSpan = std::span<const Piece>;

uint64_t digest_of(PieceSpan pieces);
uint64_t lines_in(PieceSpan pieces);
// Those of `pieces` that `others` lacks, or with `shared` those that it has.
Pieces compared_with(PieceSpan pieces, PieceSpan others, bool shared = false);

// The bytes of pieces, by their id.
using PieceBytes = HashMap<uint64_t, std::shared_ptr<const Bytes>>;

// Another refresh has replaced a piece, which only a store without one snapshot can show.
struct PieceIsGone {};

// Makes the pieces of one group, and fetches the stored ones when they are first needed.
class PieceKeeper {
 public:
  // Pieces that are to be stored are packed.
  PieceKeeper(const Store& store, uint64_t group, bool packs)
      : store_(&store), group_(group), packs_(packs) {}

  // Appends a piece of that batch, unless there is no basket.
  void add(const Batch& baskets, uint64_t batch, size_t place, Pieces& pieces);
  // Takes those baskets out.
  void remove(const Names& keys, Pieces& pieces);
  // Joins each batch's small pieces, and all those of the batch at `finished`. They are in order of place.
  void consolidate(Pieces& pieces, std::optional<size_t> finished);

  const Bytes& bytes_of(const Piece& piece);
  Value value_of(PieceSpan pieces);
  bool any_holds(PieceSpan pieces, const Names& keys);
  // A piece that was made again may equal a stored one.
  bool has_made(const Piece& piece) const { return made_.contains(piece.id); }

  // Takes over bytes that were kept from an earlier call, and hands back those worth keeping.
  void adopt(const PieceBytes& kept) { bytes_.insert(kept.begin(), kept.end()); }
  PieceBytes fetched_of(PieceSpan pieces) const;
  // Frees the bytes that can be fetched again.
  void forget_stored();

 private:
  bool holds(const Piece& piece, const Names& keys);

  const Store* store_;
  uint64_t group_;
  bool packs_;
  PieceBytes bytes_;
  Set<uint64_t> made_;
};

}  // namespace itemsets::stream
