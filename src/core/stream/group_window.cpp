#include "core/stream/group_window.hpp"

#include <algorithm>

#include "core/baskets/difference.hpp"
#include "core/baskets/edit.hpp"

namespace itemsets::stream {
namespace {

Batch with_baskets(Batch batch, std::span<const Count> baskets) {
  Names keys(batch.keys.kind());
  for (const Count basket : baskets) keys.push_back(batch.keys[basket]);
  return with_keys(std::move(batch), keys, true);
}

}  // namespace

int GroupWindow::decimals() const {
  return std::ranges::fold_left(pieces_ | std::views::transform(&Piece::decimals), 0, std::ranges::max);
}

const Value& GroupWindow::value() {
  if (value_) return *value_;
  if (!max_basket_size_) return value_.emplace(keeper_.value_of(pieces_));
  bytes_ = segments_with_baskets_up_to(keeper_.value_of(pieces_), *max_basket_size_);
  return value_.emplace(bytes_);
}

ByteSpan GroupWindow::bytes() {
  const Value& whole = value();
  if (bytes_.empty()) whole.write(make_room(bytes_, whole.byte_count()));
  return bytes_;
}

const Batch* GroupWindow::batch_if_decoded() const {
  return inspector_ ? &inspector_->batch() : batch_ ? &*batch_ : nullptr;
}

const Batch& GroupWindow::batch() {
  const Batch* decoded = batch_if_decoded();
  return decoded != nullptr ? *decoded : batch_.emplace(decode(value()));
}

Inspector& GroupWindow::inspector() {
  if (inspector_) return *inspector_;
  std::optional<Batch> decoded = std::exchange(batch_, std::nullopt);
  return inspector_.emplace(decoded ? std::move(*decoded) : decode(value()));
}

passes::Passes& GroupWindow::passes() {
  if (passes_) return *passes_;
  Batches& pieces = *this;
  return passes_.emplace(pieces, std::min(keeper_.room().memory(), spare_bytes()), max_basket_size_);
}

bool GroupWindow::for_each_row(const std::function<bool(ByteSpan)>& visit) {
  return std::ranges::all_of(pieces_, [&](const Piece& piece) { return visit(*keeper_.bytes_of(piece)); });
}

Batch GroupWindow::limited(Batch batch) const {
  return max_basket_size_ ? with_baskets_up_to(std::move(batch), *max_basket_size_) : std::move(batch);
}

Change* GroupWindow::change() {
  const auto find = [&]() -> std::optional<Change> {
    if (!stored_) return std::nullopt;
    Pieces staying = compared_with(pieces_, *stored_, true);
    std::erase_if(staying, [&](const Piece& piece) { return keeper_.has_made(piece); });
    const Pieces gone = compared_with(*stored_, staying);
    const Pieces come = compared_with(pieces_, staying);
    // Each side is decoded, filtered and indexed.
    if (lines_in(gone) + lines_in(come) > keeper_.room().most_mined_lines() / 2) return std::nullopt;
    Batch before = decode(keeper_.value_of(gone));
    Batch after = decode(keeper_.value_of(come));
    const UnlikeBaskets unlike = unlike_baskets(before, after, Likeness::items_and_utilities);
    before = with_baskets(std::move(before), unlike.gone);
    after = with_baskets(std::move(after), unlike.come);
    for (const Batch* side : {&before, &after}) {
      Names unchecked(side->keys.kind());
      for (size_t basket = 0; basket < side->keys.size(); ++basket)
        if (changed_ == nullptr || !changed_->find(side->keys[basket]))
          unchecked.push_back(side->keys[basket]);
      if (keeper_.any_holds(staying, unchecked)) return std::nullopt;
    }
    return Change{Inspector(limited(std::move(before))), Inspector(limited(std::move(after)))};
  };
  std::optional<Change>& found = change_ ? *change_ : change_.emplace(find());
  return found ? &*found : nullptr;
}

void GroupWindow::forget() {
  value_.reset();
  bytes_ = Bytes();
  batch_.reset();
  inspector_.reset();
  change_.reset();
  passes_.reset();
}

}  // namespace itemsets::stream
