// The sliding window: its batches, with their lines in one order of the items, and each item's sums.
#pragma once

#include <string>

#include "core/baskets/dictionary.hpp"
#include "core/baskets/value.hpp"
#include "core/window/item_lists.hpp"
#include "core/window/item_order.hpp"
#include "core/window/key_register.hpp"

namespace itemsets {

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

  // What a slide did to an item that has a list.
  struct Shift {
    Rank rank;
    std::span<const Run> departed;
    std::span<const Run> arrived;
    // Of ItemSums.
    Utility departed_losses;
    Utility arrived_reach;
    Utility arrived_staple_reach;
  };

  // Valid until the window next changes.
  struct Change {
    bool reordered = false;  // ranks from before mean nothing now, and no item has a list
    double share = 0;        // the lines that came and went, over those that are now there
    WindowBatches departed;
    BatchSpan arrived;
    Vector<Shift> shifts;  // one for each list, in the order of ItemLists::ranks()
    Vector<Run> departed_runs;

    // If not, the lines of the departed batches are gone.
    bool is_small() const {
      // Following a larger change costs more than starting afresh.
      constexpr double most_share = 0.375;
      return share <= most_share;
    }
  };

  explicit Window(Options options);

  // Makes the window hold the value's baskets, decoding only the segments that it lacks. After an exception,
  // here or in the next three, the window is of no further use.
  Change slide_to(const Value& value);
  void open_lists(std::span<const Rank> ranks);
  void sign_baskets() { sign(batches_); }
  // Dense data is often searched in one table of its leading items, for which sorting the lines would take
  // longer than all the rest. So its baskets stay unsorted until a list is opened, or this is called. Until
  // then an item's reach is its TWU, its losses are only its own, and it has no staple_reach.
  void sort_baskets();
  bool is_sorted() const { return is_sorted_; }

  const Options& options() const { return options_; }
  const WindowBatches& batches() const { return batches_; }
  // By rank. An item that has left keeps its rank, with no support, until the next reordering.
  const Vector<ItemSums>& sums() const { return sums_; }
  const ItemLists& lists() const { return lists_; }
  const Names& names() const { return dictionary_.names(); }
  std::optional<Rank> rank_of(Name name) const { return dictionary_.find(name); }
  Count basket_count() const { return basket_count_; }
  size_t line_count() const { return line_count_; }
  Utility total_utility() const;

 private:
  // Marks the batches that the value lacks as departed, and returns the segments that the window lacks.
  Vector<const Segment*> match(const Value& value);
  WindowBatches take_departed();
  std::unique_ptr<WindowBatch> admit(Batch batch, uint64_t fingerprint) const;
  void decode_batches(std::span<const Segment* const> segments, size_t line_count);
  void number_items(BatchSpan batches);
  // Calls add_part(sums, index) for each part, with sums that are then added to the window's.
  template <class AddPart>
  void add_parts(size_t part_count, size_t line_count, const AddPart& add_part);
  void add(BatchSpan batches, std::span<const Rank> new_ranks = {});
  void subtract(BatchSpan batches);
  Vector<Utility> supports() const;
  bool wants_new_order();
  void reorder();
  void add_afresh(std::span<const Rank> new_ranks);
  Vector<ItemSums> sums_of_lists() const;
  void shift_lists(std::span<const ItemSums> before, std::span<const ItemSums> between, Change& change);

  Options options_;
  Dictionary dictionary_;
  Vector<ItemSums> sums_;
  ItemLists lists_;
  WindowBatches batches_;
  KeyRegister keys_;
  DriftWatch drift_;
  Count basket_count_ = 0;
  size_t line_count_ = 0;
  size_t lines_since_review_ = 0;
  bool is_sorted_ = false;
};

}  // namespace itemsets
