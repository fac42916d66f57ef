// The stored lines of a stream. A piece is one segment: some baskets of one batch and group.
#pragma once

#include <memory>

#include "core/baskets/value.hpp"
#include "core/stream/room.hpp"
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

uint64_t digest_of_baskets(const Batch& batch);
uint64_t digest_of(PieceSpan pieces);
uint64_t lines_in(PieceSpan pieces);
// Those of `pieces` that `others` lacks, or with `are_shared` those that it has.
Pieces compared_with(PieceSpan pieces, PieceSpan others, bool are_shared = false);

// The bytes of pieces, by their id.
using PieceBytes = HashMap<uint64_t, std::shared_ptr<const Bytes>>;

// Another refresh has replaced a piece, which only a store without one snapshot can show.
struct PieceIsGone {};

// Makes the pieces of one group, and fetches the stored ones when they are first needed.
class PieceKeeper {
 public:
  // Pieces that are to be stored are packed.
  PieceKeeper(const Store& store, uint64_t group, bool packs, Room& room)
      : store_(&store), room_(&room), group_(group), packs_(packs) {}

  // Appends pieces of that batch: none if there is no basket, and several if there are very many.
  void add(const Batch& baskets, uint64_t batch, size_t place, Pieces& pieces);
  // Takes those baskets out.
  void remove(const Names& keys, Pieces& pieces);
  // Joins each batch's small pieces, and all those of the batch at `finished`. They are in order of place.
  void consolidate(Pieces& pieces, std::optional<size_t> finished);

  Room& room() const { return *room_; }
  // Keeps them only if there is room.
  std::shared_ptr<const Bytes> bytes_of(const Piece& piece);
  // Keeps them all, until forget_stored().
  Value value_of(PieceSpan pieces);
  bool any_holds(PieceSpan pieces, const Names& keys);
  // A piece that was made again may equal a stored one.
  bool has_made(const Piece& piece) const { return made_.contains(piece.id); }

  // Takes over bytes that were kept from an earlier call, and hands back those worth keeping.
  void adopt(const PieceBytes& kept);
  PieceBytes fetched_of(PieceSpan pieces) const;
  // Frees the bytes that can be fetched again.
  void forget_stored();

 private:
  struct Spilled {
    uint64_t place;
    size_t size;
  };

  void add_piece(const Batch& baskets, uint64_t batch, size_t place, Pieces& pieces);
  bool holds(const Piece& piece, const Names& keys);

  const Store* store_;
  Room* room_;
  uint64_t group_;
  bool packs_;
  PieceBytes bytes_;
  Map<uint64_t, std::optional<Spilled>> made_;
};

}  // namespace itemsets::stream
