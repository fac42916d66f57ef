// One group's baskets in one window, fetched and decoded only as far as its answers need.
#pragma once

#include "core/passes/passes.hpp"
#include "core/stream/kept.hpp"
#include "core/stream/reserves.hpp"

namespace itemsets::stream {

class GroupWindow : private passes::Batches {
 public:
  // `stored` is the window that the last refresh stored, if this one follows from it. Only pieces that the
  // keeper has made hold one of the `changed` keys.
  GroupWindow(PieceKeeper& keeper, PieceSpan pieces, std::optional<size_t> max_basket_size,
              std::optional<PieceSpan> stored = std::nullopt, const Names* changed = nullptr)
      : keeper_(keeper),
        pieces_(pieces),
        max_basket_size_(max_basket_size),
        stored_(stored),
        changed_(changed) {}

  uint64_t line_count() const { return lines_in(pieces_); }
  int decimals() const;
  std::optional<uint64_t> stored_digest() const { return stored_.transform(digest_of); }

  // These leave out the baskets that are too large.
  const Value& value();
  ByteSpan bytes();
  const Batch& batch();
  Inspector& inspector();
  const Batch* batch_if_decoded() const;
  // The way to a window that does not fit in memory.
  passes::Passes& passes();
  bool may_fit() const { return line_count() <= keeper_.room().most_mined_lines(); }

  // From the stored window to this one. Null if a changed basket also has lines that stay, or too many have
  // changed.
  Change* change();

  // Frees what can be made again.
  void forget();

 private:
  bool for_each_row(const std::function<bool(ByteSpan)>& visit) override;
  Batch limited(Batch batch) const;

  PieceKeeper& keeper_;
  PieceSpan pieces_;
  std::optional<size_t> max_basket_size_;
  std::optional<PieceSpan> stored_;
  const Names* changed_;

  Bytes bytes_;
  std::optional<Value> value_;
  std::optional<Batch> batch_;  // until the inspector takes it
  std::optional<Inspector> inspector_;
  std::optional<std::optional<Change>> change_;
  std::optional<passes::Passes> passes_;
};

}  // namespace itemsets::stream
