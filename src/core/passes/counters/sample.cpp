#include "core/passes/counters/sample.hpp"

#include <cmath>

#include "core/baskets/lists.hpp"

namespace itemsets::passes {
namespace {

// A sample crosses the network, and is searched several times over, so it takes about one line in so many.
constexpr size_t lines_per_sampled_line = 64;
constexpr size_t least_limit = 2048;

// Lest a basket's place in the sample follow from its slice of the keys.
double draw_for(Name key) { return static_cast<double>((WordHash()(NameHash()(key)) >> 11) + 1) * 0x1p-53; }

}  // namespace

size_t Sample::line_limit() const {
  return std::min(order_.most_lines, least_limit + kept_.lines_seen / lines_per_sampled_line);
}

double Sample::weight_of(std::span<const Utility> utilities, int decimals) const {
  if (!order_.favours_turnover) return 1;
  uint64_t turnover = 0;
  for (const Utility utility : utilities) turnover += magnitude(utility);
  return static_cast<double>(turnover) / static_cast<double>(powers_of_ten[decimals]);
}

void Sample::count_in(int decimals) {
  if (decimals == kept_.decimals) return;
  for (Utility& utility : kept_.utilities) utility = rescaled({utility, kept_.decimals}, decimals);
  kept_.decimals = decimals;
}

void Sample::add(const Batch& batch, std::span<const uint32_t> numbers, int decimals) {
  if (order_.most_lines == 0) return;
  count_in(decimals);
  kept_.lines_seen += batch.line_count();
  for (size_t basket = 0; basket < batch.basket_count(); ++basket) {
    checkpoint(basket);
    const std::span<const ItemId> items = batch.items_of(basket);
    const std::span utilities(&batch.utilities[batch.starts[basket]], items.size());
    const auto priority =
        static_cast<float>(weight_of(utilities, batch.decimals) / draw_for(batch.keys[basket]));
    if (priority <= kept_.bar) continue;
    kept_.priorities.push_back(priority);
    kept_.sizes.push_back(items.size());
    for (const ItemId item : items) kept_.items.push_back(numbers[item]);
    for (const Utility utility : utilities)
      kept_.utilities.push_back(rescaled({utility, batch.decimals}, decimals));
    if (kept_.items.size() > line_limit() + line_limit() / 4) trim();
  }
}

void Sample::trim() {
  if (kept_.items.size() > line_limit()) {
    Vector<float> order = kept_.priorities;
    const size_t staying = order.size() * line_limit() / kept_.items.size();
    std::ranges::nth_element(order, order.begin() + staying, std::greater());
    kept_.bar = std::max<double>(kept_.bar, order[staying]);
  }
  size_t baskets = 0;
  size_t lines = 0;
  for (size_t basket = 0, first = 0; basket < kept_.sizes.size(); ++basket) {
    checkpoint(basket);
    const uint32_t size = kept_.sizes[basket];
    if (kept_.priorities[basket] > kept_.bar) {
      kept_.priorities[baskets] = kept_.priorities[basket];
      kept_.sizes[baskets++] = size;
      for (size_t line = first; line < first + size; ++line, ++lines) {
        kept_.items[lines] = kept_.items[line];
        kept_.utilities[lines] = kept_.utilities[line];
      }
    }
    first += size;
  }
  kept_.priorities.resize(baskets);
  kept_.sizes.resize(baskets);
  kept_.items.resize(lines);
  kept_.utilities.resize(lines);
}

void Sample::save(Writer& out, std::span<const uint32_t> new_numbers) {
  trim();
  for (ItemId& item : kept_.items) item = new_numbers[item];
  put(out, kept_);
}

void Sample::merge(Reader& saved, std::span<const uint32_t> numbers, int decimals) {
  const auto other = taken<Baskets>(saved);
  require_fitting(other.decimals >= 0 && other.decimals <= decimals && other.bar >= 0 &&
                  other.priorities.size() == other.sizes.size() &&
                  std::ranges::all_of(other.priorities, [](float priority) { return priority > 0; }) &&
                  !std::ranges::contains(other.sizes, 0U) &&
                  starts_from_sizes(other.sizes, max_lines).back() == other.items.size() &&
                  other.items.size() == other.utilities.size());
  count_in(decimals);
  kept_.lines_seen += other.lines_seen;
  kept_.bar = std::max(kept_.bar, other.bar);
  kept_.priorities.append_range(other.priorities);
  kept_.sizes.append_range(other.sizes);
  for_each_step(other.items.size(), [&](size_t line) {
    require_fitting(other.items[line] < numbers.size());
    kept_.items.push_back(numbers[other.items[line]]);
    kept_.utilities.push_back(rescaled({other.utilities[line], other.decimals}, decimals));
  });
  trim();
}

Batch Sample::take_batch(const Names& names, int decimals) {
  count_in(decimals);
  trim();
  Batch draft{
      Names(std::views::iota(int64_t{0}, std::ssize(kept_.sizes)) | std::ranges::to<Vector<int64_t>>()),
      names,
      decimals,
      starts_from_sizes(kept_.sizes, max_lines),
      std::move(kept_.items),
      std::move(kept_.utilities)};
  // A scaled basket has the bar for its turnover. Near the limit, the sample does without scaling.
  const double scaled_turnover = kept_.bar * powers_of_ten[decimals] * draft.basket_count();
  if (order_.favours_turnover && scaled_turnover + turnover_of(draft.utilities) < turnover_limit / 2.0) {
    for_each_step(draft.basket_count(), [&](size_t basket) {
      const std::span utilities(&draft.utilities[draft.starts[basket]], draft.items_of(basket).size());
      const double weight = weight_of(utilities, decimals);
      if (weight > 0 && weight < kept_.bar)
        for (Utility& utility : utilities) utility = std::llround(utility * (kept_.bar / weight));
    });
  }
  return canonical(std::move(draft));
}

}  // namespace itemsets::passes
