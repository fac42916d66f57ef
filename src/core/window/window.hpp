// The sliding window as iLists: for each item, a queue of the batches that sell it, and their sums.
#pragma once

#include <string>

#include "core/baskets/dictionary.hpp"
#include "core/baskets/value.hpp"
#include "core/window/key_register.hpp"

namespace itemsets {

// An item's entries in one batch.
struct Run {
  const WindowBatch* batch;
  std::span<const Occurrence> occurrences;
};

struct IList {
  ItemSums sums;
  Vector<Run> runs;
};

// When a window ranks its items anew, which sorts every basket again.
enum class Reordering { never, when_drifted, always };

class Window {
 public:
  struct Options {
    NameKind key_kind;
    NameKind item_kind;
    int decimals;
    uint32_t max_size;
    std::vector<std::string> excluding;
    Reordering reordering;

    bool operator==(const Options&) const = default;
  };

  struct Change {
    bool reordered = false;  // ranks from before mean nothing now
    WindowBatches departed;
    std::span<const std::unique_ptr<WindowBatch>> arrived;
  };

  explicit Window(Options options);

  // Makes the window hold the value's baskets, decoding only the segments that it lacks. After an exception
  // the window is of no further use.
  Change slide_to(const Value& value);

  // The lines of the value that need no decoding.
  size_t lines_shared_with(const Value& value) const;

  const Options& options() const { return options_; }
  const WindowBatches& batches() const { return batches_; }
  // By rank. An item that has left keeps its rank, with no support, until the next reordering.
  const Vector<IList>& lists() const { return lists_; }
  const Names& names() const { return dictionary_->names(); }
  std::optional<Rank> rank_of(Name name) const { return dictionary_->find(name); }
  Count basket_count() const { return basket_count_; }
  size_t line_count() const { return line_count_; }
  Utility total_utility() const { return total_utility_; }

 private:
  // Marks the batches that the value lacks as departed, and returns the segments that the window lacks.
  Vector<const Segment*> match(const Value& value);
  WindowBatches take_departed();
  std::unique_ptr<WindowBatch> admit(Batch batch, uint64_t fingerprint) const;
  void number_items(WindowBatch& batch, bool in_order);
  // Returns whether it reordered, which leaves every batch to be indexed and counted again.
  bool review_order(size_t first_new);
  void reorder(const Vector<ItemSums>& items, size_t first_new);
  void count(const WindowBatch& batch, int sign);

  Options options_;
  std::unique_ptr<Dictionary> dictionary_;
  Vector<IList> lists_;
  WindowBatches batches_;
  KeyRegister keys_;
  Count basket_count_ = 0;
  size_t line_count_ = 0;
  Utility total_utility_ = 0;
  size_t lines_since_review_ = 0;
};

}  // namespace itemsets
