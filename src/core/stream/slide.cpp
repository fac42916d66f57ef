// The half of a slide that reads the source, and what it stores of that.
#include "core/stream/slide.hpp"

#include <algorithm>

#include "core/baskets/edit.hpp"

namespace itemsets::stream {
namespace {

// A comparison is about the last two windows that are over, which begin up to two batches before the current.
constexpr size_t batches_compared_back = 2;

struct StoredGroup {
  GroupKey key;
  Pieces pieces;

  auto fields(this auto& self) { return std::tie(self.key, self.pieces); }
};

size_t batches_back(uint32_t wanted) {
  const auto compares = [&](const Part& part) { return part.compares && (wanted & part.bit()) != 0; };
  return std::ranges::any_of(parts(), compares) ? batches_compared_back : 0;
}

}  // namespace

Request Request::for_views(ViewSet shown, const Batching& batching) {
  Request request;
  for (const View& view : views()) {
    if (!shown[view.place]) continue;
    request.parts |= view.part->bit();
    if (view.is_history) request.history_parts |= view.part->bit();
    request.depth = std::max(request.depth, view.is_history                  ? SIZE_MAX
                                            : view.part->has_previous_rank() ? 2
                                                                             : 1);
  }
  request.depth = std::min(request.depth, batching.keep_history);
  return request;
}

PieceSpan Slide::Group::between(size_t first, size_t last) const {
  return {std::ranges::lower_bound(pieces, first, {}, &Piece::place),
          std::ranges::upper_bound(pieces, last, {}, &Piece::place)};
}

Slide::Slide(const Stream& stream, const Request& request, const Source& source, std::optional<State> stored,
             std::optional<Names> changed, Draft& draft)
    : stream_(stream),
      request_(request),
      draft_(draft),
      parts_with_reserves_(stored ? stored->parts : 0),
      stored_(changed ? std::move(stored) : std::nullopt),
      changed_(std::move(changed)),
      history_(History::in(draft)),
      tallies_(draft.find<Tallies>({Shelf::tallies}).value_or(Tallies())) {
  if (const KeptWindow* window = history_.current()) was_current_ = *window;
  Recollection known{history_.cuts, {}, {}};
  if (stored_ && changed_) known.most_open = stored_->most_open + changed_->size();
  for (const Tally& tally : tallies_) known.starts.push_back(tally.range.low);
  const size_t back = batches_back(request.parts);
  timeline_ = timeline_of(stream.batching, source, std::max(request.depth, back + 1), back > 0, known);
  history_.cuts = timeline_.cuts;
  load_groups();

  if (timeline_.batch_count() == 0) {
    has_news_ = has_moved_back_ = was_current_.has_value();
    if (was_current_) history_.remove(history_.windows.size() - 1, history_.windows.size(), draft);
    history_.keep_last(stream.batching.keep_history - 1, draft);
    for (KeptWindow& window : history_.windows) window.is_sealed |= request.checks_all;
    return;
  }
  first_tracked_ = first_of(current() - std::min(current(), back));
  first_followed_ = first_followed(source);
  follow_changes(source);
  plan_windows(source);
  mark_current(source);
}

size_t Slide::first_of(size_t place) const {
  return place + 1 - std::min(place + 1, stream_.batching.window_size.value_or(SIZE_MAX));
}

// A stored batch serves for as long as this stays the same. A batch of one value needs no upper bound.
uint64_t Slide::batch_id(size_t place) const {
  const bool is_one_value = stream_.batching.kind == Batching::Kind::by_value && stream_.batching.window_size;
  return hash_of(timeline_.bounds[place], is_one_value ? Bound() : timeline_.bounds[place + 1]);
}

Slide::Group& Slide::group_for(const GroupKey& key) {
  const uint64_t id = id_of(key);
  if (const auto found = groups_.find(id); found != groups_.end()) return found->second;
  PieceKeeper keeper(draft_.base(), id, request_.purpose == Answers::Purpose::to_store, stream_.room);
  if (const KeptGroup* kept = stream_.kept.find(hash_of(stream_.id, id))) keeper.adopt(kept->pieces);
  return groups_.emplace(id, Group{key, std::move(keeper), {}, {}, {}}).first->second;
}

KeptWindow* Slide::window_of(uint64_t id) {
  const auto windows = history_.windows | std::views::reverse;
  const auto found = std::ranges::find(windows, id, &KeptWindow::id);
  return found == windows.end() ? nullptr : &*found;
}

void Slide::load_groups() {
  if (!stream_.has_groups) group_for({});
  if (!stored_ && request_.purpose == Answers::Purpose::to_show) return;
  std::set<uint64_t> in_window;
  if (stored_) in_window.insert_range(stored_->batches | std::views::drop(stored_->first_current));
  draft_.scan(Shelf::groups, 0, std::nullopt, [&](uint64_t /*id*/, ByteSpan bytes) {
    auto found = from_record<StoredGroup>(bytes);
    Group& group = group_for(found.key);
    for (const Piece& piece : found.pieces)
      if (in_window.contains(piece.batch)) group.stored_window.push_back(piece);
    group.stored = std::move(found.pieces);
  });
}

void Slide::read(const Source& source, std::span<const size_t> places, bool only_changed) {
  if (places.empty()) return;
  passes::begin_phase(passes::Phase::reading, 0, places.size());
  source.read(timeline_.bounds, places, only_changed, [&](size_t place, const GroupKey& key, ByteSpan value) {
    Batch baskets = decode(Value(value));
    if (only_changed && changed_) baskets = with_keys(std::move(baskets), *changed_, true);
    Group& group = group_for(key);
    group.keeper.add(baskets, batch_id(place), place, group.pieces);
    passes::note_batches_done(std::ranges::lower_bound(places, place) - places.begin());
  });
  for (const size_t place : places) is_read_[place] = 1;
  for (auto& [id, group] : groups_) std::ranges::stable_sort(group.pieces, {}, &Piece::place);
}

// A change that is pending may have come while the stored window was still the current one.
size_t Slide::first_followed(const Source& source) const {
  const auto before_current = std::span(timeline_.bounds).first(first_of(current()));
  if (!was_current_) return before_current.size();
  const auto is_older = [&](const Bound& start) {
    return source.starts_before(start, was_current_->range.low);
  };
  return std::ranges::partition_point(before_current, is_older) - before_current.begin();
}

// Keeps the stored batches whose bounds are unchanged, reads their changed baskets again, and reads the rest
// of the window.
void Slide::follow_changes(const Source& source) {
  is_read_.assign(timeline_.batch_count(), 0);
  HashMap<uint64_t, size_t> place_of;
  for (size_t place = 0; stored_ && place <= current(); ++place) place_of[batch_id(place)] = place;
  for (const uint64_t batch : stored_ ? std::span(stored_->batches) : std::span<uint64_t>())
    if (const auto found = place_of.find(batch); found != place_of.end()) is_read_[found->second] = 1;
  std::vector<size_t> reused;
  for (size_t place = 0; place <= current(); ++place)
    if (is_read_[place] != 0) reused.push_back(place);

  const bool any_changed = changed_ && changed_->size() > 0;
  for (auto& [id, group] : groups_) {
    for (const Piece& piece : group.stored)
      if (const auto found = place_of.find(piece.batch); found != place_of.end())
        group.pieces.emplace_back(piece).place = found->second;
    std::ranges::stable_sort(group.pieces, {}, &Piece::place);
    if (any_changed) group.keeper.remove(*changed_, group.pieces);
  }
  if (any_changed) read(source, reused, true);
  const auto was_in_window = [&](size_t place) {
    return was_current_ && place >= first_followed_ &&
           !source.starts_before(was_current_->last_batch, timeline_.bounds[place]);
  };
  std::vector<size_t> missing;
  for (size_t place = 0; place <= current(); ++place)
    if (is_read_[place] == 0 && (place >= first_tracked_ || was_in_window(place))) missing.push_back(place);
  read(source, missing, false);

  if (request_.purpose != Answers::Purpose::to_store) return;
  std::optional<size_t> finished;
  if (!reused.empty() && reused.back() < current()) finished = reused.back();
  for (auto& [id, group] : groups_) group.keeper.consolidate(group.pieces, finished);
}

void Slide::review_history(const Source& source) {
  std::vector<Tally> sums(timeline_.batch_count());
  for (const auto& [id, group] : groups_) {
    for (const Piece& piece : group.pieces) {
      sums[piece.place].lines += piece.lines;
      sums[piece.place].digest += piece.digest * (id | 1);
    }
  }
  Sightings seen(sums.size());
  for (size_t place = 0; place < sums.size(); ++place)
    if (is_read_[place] != 0)
      seen[place] = {timeline_.range_of(place, place), sums[place].lines, sums[place].digest};
  review(history_, tallies_, timeline_, seen,
         {first_of(current()), first_followed_, stream_.batching.kind == Batching::Kind::by_value}, source);
}

uint32_t Slide::parts_at(size_t place) const {
  uint32_t found = request_.history_parts;
  for (const Part& part : parts())
    if (place == current() || (place + 1 == current() && part.has_previous_rank())) found |= part.bit();
  return found & request_.parts;
}

// By place, for the windows from `first_place` on.
std::vector<uint64_t> Slide::stamps(size_t first_place) const {
  std::map<Bound, uint64_t> digests;
  for (const Tally& tally : tallies_) digests.emplace(tally.range.low, tally.digest);
  std::vector<uint64_t> sums{0};
  std::vector<uint64_t> found(timeline_.batch_count());
  for (size_t place = 0; place <= current(); ++place) {
    const auto digest = digests.find(timeline_.bounds[place]);
    sums.push_back(sums.back() + (digest == digests.end() ? 0 : digest->second));
    if (place >= first_place)
      found[place] = hash_of(stream_.question.meaning, timeline_.range_of(first_of(place), place),
                             sums[place + 1] - sums[first_of(place)]);
  }
  return found;
}

// Returns the batches that those windows need, and that are yet to be read.
std::vector<size_t> Slide::choose_due(size_t oldest, std::span<const uint64_t> ids,
                                      const std::map<uint64_t, KeptWindow*>& windows) {
  stamps_ = stamps(oldest);
  due_.clear();
  has_backlog_ = false;
  std::set<size_t> missing;
  size_t unread_end = first_tracked_;
  for (size_t place = current() + 1; place-- > oldest;) {
    if (!windows.contains(ids[place])) break;
    KeptWindow& window = *windows.at(ids[place]);
    const uint32_t wanted = parts_at(place);
    const bool is_stale =
        window.is_current || window.stamp != stamps_[place] || (wanted & ~window.parts) != 0;
    if (window.is_current) window.range.high = timeline_.bounds[place + 1];
    if (place < current() && (window.is_sealed || !(is_stale || request_.checks_all))) continue;
    if (due_.size() == request_.most_windows) {
      has_backlog_ = true;
      break;
    }
    due_.push_back({place, window.id, wanted});
    for (size_t batch = first_of(place); batch < std::min(unread_end, place + 1); ++batch)
      if (is_read_[batch] == 0) missing.insert(batch);
    unread_end = std::min(unread_end, first_of(place));
  }
  return {missing.begin(), missing.end()};
}

void Slide::plan_windows(const Source& source) {
  review_history(source);
  const size_t oldest = std::min(
      current(), std::max(timeline_.first_place, current() + 1 - std::min(current() + 1, request_.depth)));
  std::vector<uint64_t> ids(timeline_.batch_count());
  size_t last = 0;
  for (size_t place = oldest; place <= current(); ++place)
    ids[place] = history_.windows[last = history_.place_of(timeline_.bounds[place], source)].id;
  // If the window has moved back, those after it go.
  has_moved_back_ = last + 1 < history_.windows.size();
  history_.remove(last + 1, history_.windows.size(), draft_);
  history_.keep_last(stream_.batching.keep_history, draft_);
  std::map<uint64_t, KeptWindow*> windows;
  for (KeptWindow& window : history_.windows) windows.emplace(window.id, &window);

  // A batch that is read for one window may turn out to be new to the later ones that hold it.
  for (std::vector<size_t> missing; !(missing = choose_due(oldest, ids, windows)).empty();) {
    read(source, missing, false);
    review_history(source);
  }
  history_.windows.back().is_sealed = false;

  forget_tallies_before(history_.windows.front().range.low, tallies_, timeline_, source);

  for (const Due& due : due_) windows.erase(due.id);
  for (const auto& [id, window] : windows) window->is_sealed |= request_.checks_all;
}

void Slide::mark_current(const Source& source) {
  for (auto&& [window, next] : std::views::pairwise(history_.windows)) {
    const bool was_current = std::exchange(window.is_current, false);
    // Its last sales may have come since it was stored.
    if (was_current) window.stamp = 0;
    // It ends where the next batch begins even if it is never computed again, as when a load replaces its
    // own.
    if ((was_current || stream_.batching.kind == Batching::Kind::by_value) &&
        window.range.high != next.last_batch &&
        (!window.range.high || source.starts_before(next.last_batch, window.range.high)))
      window.range.high = next.last_batch;
  }
  history_.windows.back().is_current = true;
}

Bytes Slide::baskets(const std::optional<GroupKey>& only_group) {
  Vector<Segment> segments;
  for (auto& [id, group] : groups_)
    if (timeline_.batch_count() > 0 && (!only_group || group.key == *only_group))
      segments.append_range(group.keeper.value_of(group.between(first_of(current()), current())).segments());
  const Value value(std::move(segments));
  if (const std::optional<size_t> most = stream_.question.max_basket_size)
    return segments_with_baskets_up_to(value, *most);
  Bytes bytes(value.byte_count());
  value.write(bytes.data());
  return bytes;
}

uint64_t Slide::digest_of_lines() {
  uint64_t sum = 0;
  if (timeline_.batch_count() == 0) return sum;
  for (auto& [id, group] : groups_) {
    GroupWindow window(group.keeper, group.between(first_of(current()), current()),
                       stream_.question.max_basket_size);
    const auto add = [&](const Batch& baskets) { sum += digest_of_baskets(baskets) * (id | 1); };
    window.may_fit() ? add(window.batch()) : window.passes().for_each_batch(add, passes::Phase::reading);
  }
  return sum;
}

State Slide::finish(const std::function<void(const Draft&)>& save_piece) {
  passes::begin_phase(passes::Phase::storing);
  uint64_t saved_count = 0;
  const size_t end = timeline_.batch_count();
  for (auto& [id, group] : groups_) {
    const PieceSpan pieces = group.between(first_tracked_, end);
    // What is not trusted is replaced, even if it seems the same.
    const Pieces gone = stored_ ? compared_with(group.stored, pieces) : group.stored;
    const Pieces come = compared_with(pieces, stored_ ? group.stored : PieceSpan());
    for (const Piece& piece : compared_with(gone, come)) draft_.erase({Shelf::pieces, piece.id, id});
    for (const Piece& piece : come) {
      Draft one(draft_.base());
      one.put({Shelf::pieces, piece.id, id}, *group.keeper.bytes_of(piece));
      save_piece(one);
      passes::note_batches_done(++saved_count);
    }
    if (gone.empty() && come.empty()) continue;
    draft_.put({Shelf::groups, 0, id}, StoredGroup{group.key, {pieces.begin(), pieces.end()}});
    if (!pieces.empty()) continue;
    draft_.erase({Shelf::groups, 0, id});
    Answers::erase_reserves(draft_, id);
  }
  draft_.put({Shelf::tallies}, tallies_);

  State state;
  for (size_t place = first_tracked_; place < end; ++place) state.batches.push_back(batch_id(place));
  state.first_current = end == 0 ? 0 : first_of(current()) - first_tracked_;
  state.meaning = stream_.question.meaning;
  state.most_open = timeline_.most_open;
  state.valid_from = timeline_.valid_from;
  state.valid_until = timeline_.valid_until;
  state.parts = request_.parts;
  state.history_parts = request_.history_parts;
  state.has_backlog = has_backlog_;
  return state;
}

}  // namespace itemsets::stream
