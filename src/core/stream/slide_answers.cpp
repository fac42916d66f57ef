// The half of a slide that mines: it brings the answers of the windows that are due up to date.
#include <algorithm>

#include "core/runtime/error.hpp"
#include "core/stream/slide.hpp"

namespace itemsets::stream {
namespace {

constexpr uint64_t small_window_parts = 16;

}  // namespace

// One part of one window's answers.
struct Slide::Sheet {
  const Part* part;
  size_t place;                    // of the last batch that it is about
  Map<uint64_t, uint64_t> stored;  // the digest of each group's answer, until that group is seen to
  bool is_blank = false;

  bool compares() const { return part->compares; }
};

// Whether a current answer that is stored may be kept, if its lines are the same.
bool Slide::may_stand(const Part& part) const {
  return request_.purpose == Answers::Purpose::to_show || (parts_with_reserves_ & part.bit()) != 0;
}

Slide::Sheet Slide::open_sheet(const Part& part, const KeptWindow& window, size_t place) const {
  Sheet sheet{&part, place, {}};
  if (sheet.compares()) {
    const size_t later = place + (timeline_.newest_is_over ? 1 : 0);  // one past the later window
    sheet.is_blank = later < timeline_.first_place + stream_.batching.window_size.value_or(1) + 1;
    sheet.place = sheet.is_blank ? place : later - 1;
  }
  if ((window.parts & part.bit()) == 0) return sheet;
  const bool is_trusted = place < current() || may_stand(part);
  // With many groups, fetching the answers that have not changed would take longer than all the rest.
  if (is_trusted && stored_ && stored_->meaning == stream_.question.meaning && was_current_ &&
      was_current_->id == window.id && !sheet.compares()) {
    for (const auto& [id, group] : groups_)
      if (!group.stored_window.empty() || !stream_.has_groups)
        sheet.stored.emplace(id, hash_of(stream_.question.meaning, digest_of(group.stored_window)));
  } else {
    draft_.scan(part.shelf(), window.id, request_.only_group.transform(id_of),
                [&](uint64_t id, ByteSpan bytes) {
                  sheet.stored.emplace(id, is_trusted ? from_record<StoredAnswer>(bytes).digest : 0);
                });
  }
  return sheet;
}

void Slide::answer_group(uint64_t id, Group& group, const Due& due, std::span<Sheet> sheets, Instant now) {
  const Question& question = stream_.question;
  const bool is_current = due.place == current();
  const bool keeps_reserves = is_current && request_.purpose == Answers::Purpose::to_store;
  const auto window_at = [&](size_t place) { return group.between(first_of(place), place); };
  GroupWindow window(group.keeper, window_at(due.place), question.max_basket_size,
                     stored_ && is_current ? std::optional<PieceSpan>(group.stored_window) : std::nullopt,
                     changed_ ? &*changed_ : nullptr);
  const size_t compared =
      std::ranges::fold_left(sheets | std::views::transform(&Sheet::place), due.place, std::ranges::min);
  GroupWindow earlier(group.keeper, window_at(std::max<size_t>(compared, 1) - 1), question.max_basket_size);
  GroupWindow later(group.keeper, window_at(compared), question.max_basket_size);
  const auto kept = [&] -> KeptGroup& { return stream_.kept.use(hash_of(stream_.id, id)); };
  std::optional<Answers> answers;

  const auto free_memory = [&] {
    for (GroupWindow* held : {&window, &earlier, &later}) held->forget();
    stream_.kept.trim([] { return true; });
    for (auto& [other, any] : groups_) any.keeper.forget_stored();
    answers->use(kept());
  };
  const auto compute = [&](const Part& part) {
    if (!answers) {
      // What is kept of other groups leaves this one half of the memory.
      kept();
      stream_.kept.trim([&] { return spare_bytes() < counted_bytes(); });
      answers.emplace(question, is_current ? request_.purpose : Answers::Purpose::to_show,
                      Answers::Windows{window, earlier, later}, kept(), draft_.base(), id);
    }
    const auto mine = [&] { return std::invoke(part.rows, *answers); };
    passes::begin_phase(passes::Phase::mining);
    const uint64_t lines = part.compares ? earlier.line_count() + later.line_count() : window.line_count();
    const bool may_fit = lines <= stream_.room.most_mined_lines();
    answers->go_in_passes(!may_fit);
    if (std::optional<Rows> rows = if_it_fits(mine)) return std::move(*rows);
    // Once more, with nothing held that only saves time.
    free_memory();
    // Where the lines are a small part of the memory, it is the answer that does not fit.
    if (may_fit && lines > stream_.room.most_mined_lines() / small_window_parts) {
      if (std::optional<Rows> rows = if_it_fits(mine)) return std::move(*rows);
      free_memory();
      answers->go_in_passes(true);
    }
    return mine();
  };

  if (keeps_reserves && window.line_count() == 0) Answers::erase_reserves(draft_, id);
  for (Sheet& sheet : sheets) {
    const PieceSpan pieces = window_at(sheet.place);
    const PieceSpan before = sheet.compares() && !sheet.is_blank ? window_at(sheet.place - 1) : PieceSpan();
    if (sheet.is_blank || (pieces.empty() && before.empty() && stream_.has_groups)) continue;
    const uint64_t digest = sheet.compares() ? hash_of(question.meaning, digest_of(before), digest_of(pieces))
                                             : hash_of(question.meaning, digest_of(pieces));
    if (const auto stored = sheet.stored.extract(id); stored && stored.mapped() == digest) continue;

    std::optional<StoredAnswer> last;
    if (was_current_ && may_stand(*sheet.part) && (was_current_->parts & sheet.part->bit()) != 0 &&
        (request_.purpose == Answers::Purpose::to_store || was_current_->id != due.id))
      last = draft_.base().find<StoredAnswer>({sheet.part->shelf(), was_current_->id, id});
    const StoredAnswer answer{group.key, digest, now,
                              last && last->digest == digest ? last->rows : compute(*sheet.part)};
    has_news_ |= is_current && (!last || last->rows != answer.rows);
    draft_.put({sheet.part->shelf(), due.id, id}, answer);
  }

  if (answers) {
    if (keeps_reserves) answers->save_reserves(draft_, digest_of(window_at(due.place)));
    kept().pieces = group.keeper.fetched_of(group.between(first_tracked_, current()));
  }
  // The kept groups hold what there is room for.
  if (stream_.has_groups) group.keeper.forget_stored();
}

void Slide::answer_window(const Due& due, Instant now) {
  KeptWindow& window = *window_of(due.id);
  std::vector<Sheet> sheets;
  for (const Part& part : parts()) {
    if ((due.parts & part.bit()) != 0) {
      const Sheet& sheet = sheets.emplace_back(open_sheet(part, window, due.place));
      if (sheet.compares()) window.compared = timeline_.range_of(first_of(sheet.place), sheet.place);
    } else if ((window.parts & part.bit()) != 0) {
      draft_.clear(part.shelf(), due.id);
    }
  }
  for (auto& [id, group] : groups_)
    if (!request_.only_group || group.key == *request_.only_group) answer_group(id, group, due, sheets, now);
  for (const Sheet& sheet : sheets) {
    for (const uint64_t id : sheet.stored | std::views::keys) draft_.erase({sheet.part->shelf(), due.id, id});
    has_news_ |= due.place == current() && !sheet.stored.empty();
  }
  Range range = timeline_.range_of(first_of(due.place), due.place);
  // The next window may be that of a value which has been deleted.
  if (stream_.batching.kind == Batching::Kind::by_value && &window != &history_.windows.back())
    range.high = std::next(&window)->last_batch;
  // After a purge, empty batches at its start look as if they came before the stream's first.
  const bool stays_full = window.is_full && window.range == range && due.place < current();
  window.is_full =
      stays_full || due.place + 1 >= timeline_.first_place + stream_.batching.window_size.value_or(0);
  window.range = range;
  window.stamp = stamps_[due.place];
  window.parts = due.parts;
}

bool Slide::answer(Instant now, const std::function<bool()>& has_time) {
  for (const Due& due : due_) {
    // The window before the current one is part of its answer.
    if (due.place + 1 < current() && has_time && !has_time()) {
      has_backlog_ = true;
      break;
    }
    answer_window(due, now);
  }
  draft_.put({Shelf::windows}, history_);
  const KeptWindow* window = history_.current();
  return has_news_ || (window != nullptr && (!was_current_ || window->range != was_current_->range ||
                                             window->is_full != was_current_->is_full));
}

}  // namespace itemsets::stream
