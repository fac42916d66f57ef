#include "core/frequent/frequent.hpp"

#include <memory>

#include "core/constraints/search_order.hpp"
#include "core/frequent/projection.hpp"
#include "core/runtime/shortlist.hpp"

namespace itemsets {
namespace {

struct IsMoreFrequent {
  bool operator()(const FrequentSet& one, const FrequentSet& other) const {
    return one.support != other.support ? one.support > other.support : wins_tie(one.items, other.items);
  }
};

using BestItemsets = Shortlist<FrequentSet, IsMoreFrequent>;

// One thread's depth-first search. An itemset's root is its highest rank.
class FrequentSearch {
 public:
  FrequentSearch(const RankedBaskets& baskets, const SearchOrder& order, const FrequentRequest& request,
                 ItemStore& store)
      : baskets_(baskets),
        order_(order),
        request_(request),
        store_(store),
        min_size_(std::max<size_t>(request.min_size, order.least_size())),
        projection_(baskets, Projection::Extent::lower_ranks, false),
        best_(request.k) {}

  void search(Rank root) {
    const Count support = baskets_.support_of(root);
    const bool grows = size_after(1) <= request_.max_size && could_place(support, size_after(1));
    const bool places = min_size_ == 1 && could_place(support, 1);
    if (!grows && !places) return;
    Vector<Rank> ranks;
    if (grows) ranks.assign_range(projection_.tally(root, least_support()));
    std::ranges::sort(ranks);
    projection_.open(root, ranks);
    if (places) offer(std::nullopt, support);
    Vector<Extension> extensions(ranks.size());
    for (ColumnId column = 0; column < ranks.size(); ++column)
      extensions[column] = {column, projection_.tallied_support(ranks[column])};
    if (is_worth_extending(support, extensions)) extend(extensions);
  }

  Vector<FrequentSet> take_found() { return best_.take_unordered(); }

 private:
  // An item that may join the itemset, and the support that they have together.
  struct Extension {
    ColumnId column;
    Count support;
  };

  size_t size_after(size_t size) const { return std::max(size + 1, min_size_); }
  ItemId item_of(Extension extension) const { return order_.item_of(projection_.rank_of(extension.column)); }

  uint64_t least_support() const {
    return best_.last() != nullptr ? best_.last()->support : request_.min_support;
  }

  // With the right items.
  bool could_place(Count support, size_t size) const {
    const FrequentSet* last = best_.last();
    return last == nullptr || support > last->support ||
           (support == last->support && size <= last->items.size());
  }

  bool is_worth_extending(Count support, std::span<const Extension> extensions) const {
    const size_t size = size_after(projection_.itemset().size());
    const size_t lacking = size - projection_.itemset().size();
    if (size > request_.max_size || lacking > extensions.size() || !could_place(support, size)) return false;
    const FrequentSet* last = best_.last();
    if (last == nullptr || support > last->support || size < last->items.size()) return true;
    // The items decide. One huge basket has millions of itemsets that tie so far.
    Vector<ItemId> earliest(extensions.size());
    std::ranges::transform(extensions, earliest.begin(),
                           [&](Extension extension) { return item_of(extension); });
    std::ranges::nth_element(earliest, earliest.begin() + static_cast<ptrdiff_t>(lacking));
    earliest.resize(lacking);
    for (const Rank rank : projection_.itemset()) earliest.push_back(order_.item_of(rank));
    std::ranges::sort(earliest);
    return wins_tie(earliest, last->items);
  }

  // The projection's itemset with that column's item, or else the root alone.
  void offer(std::optional<ColumnId> column, Count support) {
    if (!could_place(support, projection_.itemset().size() + (column ? 1 : 0))) return;
    offered_.clear();
    for (const Rank rank : projection_.itemset()) offered_.push_back(order_.item_of(rank));
    if (column) offered_.push_back(order_.item_of(projection_.rank_of(*column)));
    std::ranges::sort(offered_);
    const FrequentSet* last = best_.last();
    if (last != nullptr && !IsMoreFrequent()({offered_, 0, support}, *last)) return;
    const std::span<ItemId> displaced = last != nullptr ? last->items : std::span<ItemId>();
    const Utility utility = column ? projection_.utility_with(*column) : projection_.utility_of_root();
    best_.offer({store_.keep(offered_), utility, support});
    if (!displaced.empty()) store_.release(displaced);
  }

  // The extensions ascend by rank.
  void extend(std::span<const Extension> extensions) {
    const size_t size = projection_.itemset().size() + 1;
    const size_t first = std::ranges::partition_point(extensions,
                                                      [&](Extension extension) {
                                                        return projection_.rank_of(extension.column) <
                                                               order_.least_rank_at(size - 1);
                                                      }) -
                         extensions.begin();
    // All of them before any larger itemset, which they may rule out.
    if (size >= min_size_)
      for (const Extension extension : extensions.subspan(first)) offer(extension.column, extension.support);
    if (size == request_.max_size) return;
    Vector<Extension> further;
    for (size_t at = std::max<size_t>(first, 1); at < extensions.size(); ++at) {
      checkpoint();
      if (!could_place(extensions[at].support, size_after(size))) continue;
      projection_.push(extensions[at].column);
      if (is_worth_extending(extensions[at].support, extensions.first(at))) {
        keep_frequent(extensions.first(at), further);
        if (is_worth_extending(extensions[at].support, further)) extend(further);
      }
      projection_.pop();
    }
  }

  void keep_frequent(std::span<const Extension> extensions, Vector<Extension>& kept) const {
    const uint64_t least = least_support();
    kept.clear();
    for (const auto [column, former_support] : extensions) {
      checkpoint();
      if (former_support < least) continue;
      if (const Count support = projection_.support_with(column); support >= least)
        kept.push_back({column, support});
    }
  }

  const RankedBaskets& baskets_;
  const SearchOrder& order_;
  const FrequentRequest& request_;
  ItemStore& store_;
  size_t min_size_;
  Projection projection_;
  BestItemsets best_;
  Vector<ItemId> offered_;
};

}  // namespace

FrequentAnswer find_frequent(const Batch& batch, const FrequentRequest& request) {
  if (request.k == 0) return {};
  const KeptThreads threads;
  const SearchOrder order(item_supports(batch), request.min_support,
                          ItemFilter(batch.item_names, request.constraints));
  const RankedBaskets baskets(batch, order.items_by_rank());
  Vector<ItemStore> stores(worker_count());
  Vector<std::unique_ptr<FrequentSearch>> searches(worker_count());
  const Rank first_root = order.least_rank_at(0);
  parallel_for(order.size() - first_root, [&](unsigned worker, size_t index) {
    if (!searches[worker])
      searches[worker] = std::make_unique<FrequentSearch>(baskets, order, request, stores[worker]);
    searches[worker]->search(first_root + index);
  });
  BestItemsets best(request.k);
  for (const auto& search : searches) {
    const Vector<FrequentSet> found = search ? search->take_found() : Vector<FrequentSet>();
    for_each_step(found.size(), [&](size_t at) { best.offer(found[at]); });
  }
  return {best.take_best_first(), std::move(stores)};
}

}  // namespace itemsets
