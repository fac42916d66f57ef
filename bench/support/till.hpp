// A client that sells at a steady pace for as long as it lives.
#pragma once

#include <chrono>
#include <future>
#include <stop_token>
#include <string>
#include <thread>

#include "support/connection.hpp"

namespace itemsets::bench {

class Till {
 public:
  static constexpr int orders_each_second = 20;

  // `order` is a statement that sells something new each time.
  explicit Till(const std::string& order)
      : selling_(std::async(std::launch::async, sell, order, closing_.get_token())) {}
  Till(const Till&) = delete;
  Till& operator=(const Till&) = delete;
  ~Till() { closing_.request_stop(); }

  // Throws if a sale failed.
  void close() {
    closing_.request_stop();
    selling_.get();
  }

 private:
  static void sell(const std::string& order, const std::stop_token& closing) {
    using namespace std::chrono_literals;
    client::Connection session;
    for (auto due = std::chrono::steady_clock::now(); !closing.stop_requested();
         due += 1000ms / orders_each_second) {
      std::this_thread::sleep_until(due);
      session.execute(order);
    }
  }

  std::stop_source closing_;
  std::future<void> selling_;
};

}  // namespace itemsets::bench
