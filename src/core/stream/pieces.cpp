#include "core/stream/pieces.hpp"

#include <algorithm>

#include "core/baskets/edit.hpp"
#include "core/baskets/key_outline.hpp"
#include "core/links/compress.hpp"

namespace itemsets::stream {
namespace {

uint64_t digest_of(const Batch& batch) {
  Vector<uint64_t> items(batch.item_names.size());
  for (size_t item = 0; item < items.size(); ++item) items[item] = NameHash()(batch.item_names[item]);
  const auto unit = static_cast<uint64_t>(powers_of_ten[max_decimals - batch.decimals]);
  uint64_t digest = 0;
  for (Count basket = 0; basket < batch.basket_count(); ++basket) {
    checkpoint(basket);
    std::array<uint64_t, 3> line{NameHash()(batch.keys[basket])};
    for (uint32_t at = batch.starts[basket]; at < batch.starts[basket + 1]; ++at) {
      line[1] = items[batch.items[at]];
      line[2] = static_cast<uint64_t>(batch.utilities[at]) * unit;
      digest += hash_bytes(line.data(), sizeof line);
    }
  }
  return digest;
}

}  // namespace

uint64_t digest_of(PieceSpan pieces) {
  return std::ranges::fold_left(pieces | std::views::transform(&Piece::digest), uint64_t{0}, std::plus());
}

uint64_t lines_in(PieceSpan pieces) {
  return std::ranges::fold_left(pieces | std::views::transform(&Piece::lines), uint64_t{0}, std::plus());
}

Pieces compared_with(PieceSpan pieces, PieceSpan others, bool shared) {
  auto ids = others | std::views::transform(&Piece::id) | std::ranges::to<Vector<uint64_t>>();
  std::ranges::sort(ids);
  Pieces found;
  for (const Piece& piece : pieces)
    if (std::ranges::binary_search(ids, piece.id) == shared) found.push_back(piece);
  return found;
}

void PieceKeeper::add(const Batch& baskets, uint64_t batch, size_t place, Pieces& pieces) {
  if (baskets.basket_count() == 0) return;
  auto bytes =
      std::allocate_shared<Bytes>(CountingAllocator<Bytes>(), packs_ ? packed(baskets) : encode(baskets));
  const uint64_t id = hash_of(batch, Value(*bytes).fingerprint());
  pieces.push_back({batch, id, baskets.line_count(), digest_of(baskets), baskets.decimals,
                    key_outline(baskets.keys), place});
  bytes_.try_emplace(id, std::move(bytes));
  made_.insert(id);
}

bool PieceKeeper::holds(const Piece& piece, const Names& keys) {
  checkpoint();
  return may_hold_any(Value(piece.outline), keys) && holds_any(Value(bytes_of(piece)), keys);
}

bool PieceKeeper::any_holds(PieceSpan pieces, const Names& keys) {
  return keys.size() > 0 &&
         std::ranges::any_of(pieces, [&](const Piece& piece) { return holds(piece, keys); });
}

void PieceKeeper::remove(const Names& keys, Pieces& pieces) {
  for (Piece& piece : std::exchange(pieces, {})) {
    if (holds(piece, keys)) {
      add(with_keys(decode(Value(bytes_of(piece))), keys, false), piece.batch, piece.place, pieces);
    } else {
      pieces.push_back(std::move(piece));
    }
  }
}

// A piece is joined to the one before unless that is far larger, so a batch has few pieces, and a line is
// rewritten only a few times as its batch fills.
void PieceKeeper::consolidate(Pieces& pieces, std::optional<size_t> finished) {
  constexpr uint64_t far_larger = 4;
  const Pieces all = std::exchange(pieces, {});
  for (const auto batch :
       all | std::views::chunk_by([](auto& one, auto& next) { return one.place == next.place; })) {
    auto first = batch.end() - 1;
    for (uint64_t lines = first->lines; first != batch.begin(); lines += (--first)->lines)
      if (first->place != finished && first[-1].lines >= far_larger * lines) break;
    const bool joins = first + 1 != batch.end();
    pieces.insert(pieces.end(), batch.begin(), joins ? first : batch.end());
    if (joins) add(decode(value_of({first, batch.end()})), first->batch, first->place, pieces);
  }
}

const Bytes& PieceKeeper::bytes_of(const Piece& piece) {
  if (const auto found = bytes_.find(piece.id); found != bytes_.end()) return *found->second;
  std::optional<Bytes> stored = store_->find<Bytes>({Shelf::pieces, piece.id, group_});
  if (!stored) throw PieceIsGone{};
  return *(bytes_[piece.id] = std::allocate_shared<Bytes>(CountingAllocator<Bytes>(), std::move(*stored)));
}

Value PieceKeeper::value_of(PieceSpan pieces) {
  Vector<Segment> segments;
  for (const Piece& piece : pieces) read_segments(bytes_of(piece), segments);
  return Value(std::move(segments));
}

PieceBytes PieceKeeper::fetched_of(PieceSpan pieces) const {
  PieceBytes fetched;
  for (const Piece& piece : pieces)
    if (const auto found = bytes_.find(piece.id); found != bytes_.end()) fetched.insert(*found);
  return fetched;
}

void PieceKeeper::forget_stored() {
  for (auto entry = bytes_.begin(); entry != bytes_.end();)
    entry = made_.contains(entry->first) ? std::next(entry) : bytes_.erase(entry);
}

}  // namespace itemsets::stream
