#include "core/stream/pieces.hpp"

#include <algorithm>

#include "core/baskets/edit.hpp"
#include "core/baskets/key_outline.hpp"
#include "core/links/compress.hpp"

namespace itemsets::stream {
namespace {

Batch baskets_between(const Batch& batch, Count first, Count end) {
  Batch draft{Names(batch.keys.kind()), batch.item_names, batch.decimals, {0}, {}, {}};
  for (Count basket = first; basket < end; ++basket) {
    checkpoint(basket);
    draft.keys.push_back(batch.keys[basket]);
    draft.starts.push_back(batch.starts[basket + 1] - batch.starts[first]);
  }
  draft.items.assign(batch.items.begin() + batch.starts[first], batch.items.begin() + batch.starts[end]);
  draft.utilities.assign(batch.utilities.begin() + batch.starts[first],
                         batch.utilities.begin() + batch.starts[end]);
  return canonical(std::move(draft));
}

std::shared_ptr<const Bytes> shared(Bytes bytes) {
  return std::allocate_shared<Bytes>(CountingAllocator<Bytes>(), std::move(bytes));
}

}  // namespace

uint64_t digest_of_baskets(const Batch& batch) {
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

uint64_t digest_of(PieceSpan pieces) {
  return std::ranges::fold_left(pieces | std::views::transform(&Piece::digest), uint64_t{0}, std::plus());
}

uint64_t lines_in(PieceSpan pieces) {
  return std::ranges::fold_left(pieces | std::views::transform(&Piece::lines), uint64_t{0}, std::plus());
}

Pieces compared_with(PieceSpan pieces, PieceSpan others, bool are_shared) {
  auto ids = others | std::views::transform(&Piece::id) | std::ranges::to<Vector<uint64_t>>();
  std::ranges::sort(ids);
  Pieces found;
  for (const Piece& piece : pieces)
    if (std::ranges::binary_search(ids, piece.id) == are_shared) found.push_back(piece);
  return found;
}

void PieceKeeper::add(const Batch& baskets, uint64_t batch, size_t place, Pieces& pieces) {
  const uint64_t most_lines = Room::most_piece_lines(room_->memory());
  for (Count first = 0, end = 0; first < baskets.basket_count(); first = end) {
    const auto past = std::ranges::upper_bound(baskets.starts, baskets.starts[first] + most_lines);
    end = std::max<Count>(past - baskets.starts.begin() - 1, first + 1);
    if (end - first == baskets.basket_count()) return add_piece(baskets, batch, place, pieces);
    add_piece(baskets_between(baskets, first, end), batch, place, pieces);
  }
}

void PieceKeeper::add_piece(const Batch& baskets, uint64_t batch, size_t place, Pieces& pieces) {
  Bytes bytes = packs_ ? packed(baskets) : encode(baskets);
  const uint64_t id = hash_of(batch, Value(bytes).fingerprint());
  pieces.push_back({batch, id, baskets.line_count(), digest_of_baskets(baskets), baskets.decimals,
                    key_outline(baskets.keys), place});
  if (bytes_.contains(id) || room_->takes(bytes.size())) {
    made_.try_emplace(id);
    bytes_.try_emplace(id, shared(std::move(bytes)));
  } else {
    made_[id] = {room_->spill().write(bytes), bytes.size()};
  }
}

bool PieceKeeper::holds(const Piece& piece, const Names& keys) {
  checkpoint();
  return may_hold_any(Value(piece.outline), keys) && holds_any(Value(*bytes_of(piece)), keys);
}

bool PieceKeeper::any_holds(PieceSpan pieces, const Names& keys) {
  return keys.size() > 0 &&
         std::ranges::any_of(pieces, [&](const Piece& piece) { return holds(piece, keys); });
}

void PieceKeeper::remove(const Names& keys, Pieces& pieces) {
  for (Piece& piece : std::exchange(pieces, {})) {
    if (holds(piece, keys)) {
      add(with_keys(decode(Value(*bytes_of(piece))), keys, false), piece.batch, piece.place, pieces);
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
      if ((first->place != finished && first[-1].lines >= far_larger * lines) ||
          first[-1].lines + lines > Room::most_piece_lines(room_->memory()))
        break;
    const bool joins = first + 1 != batch.end();
    pieces.insert(pieces.end(), batch.begin(), joins ? first : batch.end());
    if (!joins) continue;
    Vector<Batch> parts;
    for (const Piece& piece : PieceSpan(first, batch.end())) parts.push_back(decode(Value(*bytes_of(piece))));
    add(merged(std::move(parts)), first->batch, first->place, pieces);
  }
}

std::shared_ptr<const Bytes> PieceKeeper::bytes_of(const Piece& piece) {
  if (const auto found = bytes_.find(piece.id); found != bytes_.end()) return found->second;
  const auto made = made_.find(piece.id);
  const std::optional<Spilled> spilled = made == made_.end() ? std::nullopt : made->second;
  std::optional<Bytes> fetched = spilled ? room_->spill().read(spilled->place, spilled->size)
                                         : store_->find<Bytes>({Shelf::pieces, piece.id, group_});
  if (!fetched) throw PieceIsGone{};
  std::shared_ptr<const Bytes> bytes = shared(std::move(*fetched));
  if (room_->takes(bytes->size())) bytes_.emplace(piece.id, bytes);
  return bytes;
}

Value PieceKeeper::value_of(PieceSpan pieces) {
  Vector<Segment> segments;
  for (const Piece& piece : pieces)
    read_segments(*bytes_.emplace(piece.id, bytes_of(piece)).first->second, segments);
  return Value(std::move(segments));
}

void PieceKeeper::adopt(const PieceBytes& kept) {
  for (const auto& [id, bytes] : kept)
    if (room_->takes(bytes->size())) bytes_.emplace(id, bytes);
}

PieceBytes PieceKeeper::fetched_of(PieceSpan pieces) const {
  PieceBytes fetched;
  for (const Piece& piece : pieces)
    if (const auto found = bytes_.find(piece.id); found != bytes_.end()) fetched.insert(*found);
  return fetched;
}

void PieceKeeper::forget_stored() {
  for (auto entry = bytes_.begin(); entry != bytes_.end();) {
    const auto made = made_.find(entry->first);
    entry = made != made_.end() && !made->second ? std::next(entry) : bytes_.erase(entry);
  }
}

}  // namespace itemsets::stream
