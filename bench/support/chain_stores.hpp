// A generated chain of unlike stores, one batch for each store and day.
#pragma once

#include <cmath>
#include <random>
#include <ranges>

#include "core/baskets/batch.hpp"

namespace itemsets::bench {

// Stores differ in range, favourites and prices, and the first sells fifty times as much as any other.
// Bundles come and go, one basket in a hundred is a return, and a few wholesale orders earn as much as the
// best pairs.
class ChainStores {
 public:
  static constexpr int store_count = 100;

  ChainStores(int day_count, int baskets_a_day) : day_count_(day_count), baskets_a_day_(baskets_a_day) {}

  Batch batch_of(int store, int day) const {
    std::mt19937_64 random(hash(store, day, 0));
    std::geometric_distribution<int> further_lines(1 / mean_basket_size);
    Batch draft{Names(NameKind::integer),
                Names(std::ranges::to<Vector<int64_t>>(std::views::iota(0, product_count))),
                2,
                {0},
                {},
                {}};
    const auto sell = [&](int product, int64_t quantity) {
      draft.items.push_back(product);
      draft.utilities.push_back(quantity * price_of(product, store));
    };
    const auto close_basket = [&] {
      draft.keys.push_back({(int64_t{day} * store_count + store) * 1'000'000 + draft.basket_count(), {}});
      draft.starts.push_back(draft.items.size());
    };

    for (int basket = baskets_a_day_ * (store == 0 ? 50 : 1); basket > 0; --basket) {
      const int sign = random() % 100 == 0 ? -1 : 1;
      for (int line = further_lines(random); line >= 0; --line) {
        const uint64_t bits = random();
        sell(product_for(bits, store), sign * (bits % 8 == 0 ? 2 : 1));
      }
      if (const uint64_t bundle = random() % (8 * bundle_count);
          bundle < bundle_count && is_on_offer(bundle, store, day))
        for (uint64_t part = 0; part < 2 + bundle % 3; ++part) sell(hash(bundle, part, 1) % 5000, sign);
      close_basket();
    }
    if (store % 33 == 1 && day == store % day_count_) {
      for (int line = 0; line < 60; ++line)
        sell(product_for(random(), store), int64_t{day_count_} * baskets_a_day_ * 3 / 2 / (2 + line * 4));
      close_basket();
    }
    return canonical(std::move(draft));
  }

 private:
  static constexpr int product_count = 30'000;
  static constexpr uint64_t bundle_count = 300;
  static constexpr double mean_basket_size = 9;

  static uint64_t hash(uint64_t one, uint64_t other, uint64_t kind) {
    return WordHash()(one << 32 | other << 4 | kind);
  }

  // Zipf's law, with a flatter head. A store lacks a third of the products, and sells a neighbour in their
  // place.
  static int product_for(uint64_t bits, int store) {
    constexpr double head = 10;
    const double share = static_cast<double>(bits >> 11) * 0x1p-53;
    const auto place = static_cast<int>(head * std::exp(share * std::log(product_count / head + 1)) - head);
    const uint64_t own = hash(place, store, 2);
    return static_cast<int>(own % 3 != 0 ? place : place + own / 3 % 200) % product_count;
  }

  // In cents.
  static int64_t price_of(int product, int store) {
    const uint64_t own = hash(product, 0, 3);
    return static_cast<int64_t>((40 + own % 20 * (own / 20 % 20) * (1 + own / 400 % 8)) *
                                (85 + hash(store, product % 7, 4) % 30) / 100);
  }

  static bool is_on_offer(uint64_t bundle, int store, int day) {
    return hash(bundle, store, 5) % 3 != 0 && hash(bundle, day / 7, 6) % 2 == 0;
  }

  int day_count_;
  int baskets_a_day_;
};

}  // namespace itemsets::bench
