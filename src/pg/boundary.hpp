// The one place where errors cross between PostgreSQL and C++.
//
// ereport jumps past destructors, and an exception must not reach a C frame. So code that can throw runs
// inside guard(), and while any object with a destructor is alive the backend is called through call().
#pragma once

#include <type_traits>

#include "core/runtime/error.hpp"
#include "core/runtime/memory.hpp"
#include "pg/postgres.hpp"

namespace itemsets::pg {

// What call() throws. The backend is fit for use again only once the transaction or a savepoint is rolled
// back.
struct BackendError {
  ErrorData* data;
};

namespace detail {

// Turns the exception being handled into data that outlives it, and then into an ereport.
void note_current_exception() noexcept;
[[noreturn]] void report_noted_exception();

void call_backend(void (*function)(const void*), const void* argument);

}  // namespace detail

// Runs C++ code. An exception unwinds it, and is then raised as an error with its own SQLSTATE.
template <class Body>
auto guard(const Body& body) {
  try {
    return body();
  } catch (...) {
    detail::note_current_exception();
  }
  detail::report_noted_exception();
}

// Runs backend code, which must not throw. Its error becomes an exception that guard() raises again.
template <class Body>
auto call(const Body& body) {
  using Result = decltype(body());
  if constexpr (std::is_void_v<Result>) {
    detail::call_backend([](const void* erased) { (*static_cast<const Body*>(erased))(); }, &body);
  } else {
    static_assert(std::is_trivially_destructible_v<Result>);
    Result result{};
    call([&] { result = body(); });
    return result;
  }
}

size_t max_memory_bytes();

// guard() under itemsets.max_memory. `held` is what the caller keeps between calls; see MemoryLimit.
template <class Body>
auto guard_limited(size_t& held, const Body& body) {
  return guard([&] {
    const MemoryLimit limit(max_memory_bytes(), held);
    return body();
  });
}

template <class Body>
auto guard_limited(const Body& body) {
  size_t held = 0;
  return guard_limited(held, body);
}

// Lets the core notice cancel, timeouts and shutdown.
void connect_interrupts();

}  // namespace itemsets::pg
