// From what a stream has stored to what its source now holds. Making a Slide reads the source, and answering
// mines; so a refresh can let go of the source in between. Reads and refreshes do the same, on a Draft.
#pragma once

#include "core/stream/history.hpp"
#include "core/stream/views.hpp"

namespace itemsets::stream {

struct Request {
  uint32_t parts = 0;          // as bits
  uint32_t history_parts = 0;  // those that every kept window has
  size_t depth = 1;            // windows, from the current one back
  Answers::Purpose purpose = Answers::Purpose::to_show;
  std::optional<GroupKey> only_group;
  size_t most_windows = SIZE_MAX;  // any others are left as a backlog
  bool checks_all = false;         // reads every kept window, to seal those that are not whole

  static Request for_views(ViewSet shown, const Batching& batching);
};

// What the last refresh stored.
struct State {
  std::vector<uint64_t> batches;  // those whose pieces are stored, oldest first
  uint64_t first_current = 0;     // among those
  uint64_t meaning = 0;           // of the question
  uint64_t most_open = 0;
  Instant valid_from = 0;
  Instant valid_until = 0;
  uint32_t parts = 0;
  uint32_t history_parts = 0;
  bool has_backlog = false;  // some past windows are still to be computed

  // These are the caller's.
  std::optional<uint64_t> fingerprint;  // of the source; nothing if the pieces are not to be trusted
  uint64_t version = 0;                 // new at each refresh
  Instant refreshed_at = 0;
  double refresh_ms = 0;

  auto fields(this auto& self) {
    return std::tie(self.batches, self.first_current, self.meaning, self.most_open, self.valid_from,
                    self.valid_until, self.parts, self.history_parts, self.has_backlog, self.fingerprint,
                    self.version, self.refreshed_at, self.refresh_ms);
  }

  bool has_answers_to(const Request& request) const {
    return (request.parts & ~parts) == 0 && (request.history_parts & ~history_parts) == 0 &&
           !(has_backlog && request.history_parts != 0);
  }
};

inline uint64_t id_of(const GroupKey& group) { return hash_of(group); }

class Slide {
 public:
  struct Stream {
    uint64_t id;
    const Batching& batching;
    const Question& question;
    bool has_groups;
    KeptGroups& kept;
    Room& room;
  };

  // `changed` has the keys of the baskets that may differ from the stored pieces, ascending. Without it,
  // everything is read. The source is not used after this.
  Slide(const Stream& stream, const Request& request, const Source& source, std::optional<State> stored,
        std::optional<Names> changed, Draft& draft);

  // Puts the answers into the draft, those of the current window first, and goes on to each further past
  // window only if has_time(). Returns whether the current answer is another than the stored one.
  bool answer(Instant now, const std::function<bool()>& has_time = nullptr);
  // Puts the rest of what a refresh stores into the draft, but for the state, which it returns, and the
  // new pieces. Those are handed over one at a time, to replace any at their address.
  State finish(const std::function<void(const Draft&)>& save_piece);

  History& history() { return history_; }
  // Whether the source ends before the window that was stored.
  bool has_moved_back() const { return has_moved_back_; }
  // The lines of the current window.
  Bytes baskets(const std::optional<GroupKey>& only_group);
  // Of those lines, from their bytes, however they are stored.
  uint64_t digest_of_lines();

 private:
  struct Group {
    GroupKey key;
    PieceKeeper keeper;
    Pieces stored;
    Pieces pieces;         // in order of place
    Pieces stored_window;  // if this slide follows from it

    PieceSpan between(size_t first, size_t last) const;
  };

  // A window whose answers are to be brought up to date.
  struct Due {
    size_t place;
    uint64_t id;
    uint32_t parts;
  };

  size_t current() const { return timeline_.batch_count() - 1; }
  size_t first_of(size_t place) const;
  uint64_t batch_id(size_t place) const;
  Group& group_for(const GroupKey& key);
  KeptWindow* window_of(uint64_t id);

  // slide.cpp
  void load_groups();
  void read(const Source& source, std::span<const size_t> places, bool only_changed);
  size_t first_followed(const Source& source) const;
  void follow_changes(const Source& source);
  void review_history(const Source& source);
  std::vector<size_t> choose_due(size_t oldest, std::span<const uint64_t> ids,
                                 const std::map<uint64_t, KeptWindow*>& windows);
  void plan_windows(const Source& source);
  void mark_current(const Source& source);
  uint32_t parts_at(size_t place) const;
  std::vector<uint64_t> stamps(size_t first_place) const;

  // slide_answers.cpp
  struct Sheet;
  bool may_stand(const Part& part) const;
  Sheet open_sheet(const Part& part, const KeptWindow& window, size_t place) const;
  void answer_window(const Due& due, Instant now);
  void answer_group(uint64_t id, Group& group, const Due& due, std::span<Sheet> sheets, Instant now);

  Stream stream_;
  Request request_;
  Draft& draft_;
  uint32_t parts_with_reserves_;  // a restore brings answers, but not what is stored beside them
  std::optional<State> stored_;
  std::optional<Names> changed_;
  History history_;
  Tallies tallies_;
  std::optional<KeptWindow> was_current_;
  Timeline timeline_;
  Map<uint64_t, Group> groups_;
  size_t first_tracked_ = 0;   // the batches from here on are stored
  size_t first_followed_ = 0;  // and changes from here on reach the past windows
  Vector<uint8_t> is_read_;    // by place
  std::vector<Due> due_;       // newest first
  std::vector<uint64_t> stamps_;
  bool has_backlog_ = false;
  bool has_moved_back_ = false;
  bool has_news_ = false;
};

}  // namespace itemsets::stream
