#pragma once

#include <optional>
#include <stdexcept>
#include <string>
#include <utility>

namespace itemsets {

// Each kind has its own SQLSTATE; pg/boundary.cpp holds the mapping.
enum class ErrorKind {
  invalid_argument,
  not_finite,
  overflow,
  damaged_value,
  wrong_type,
  memory_limit,
  size_limit,
  too_deep,
};

class Error : public std::runtime_error {
 public:
  Error(ErrorKind kind, const std::string& message, std::string hint = {})
      : std::runtime_error(message), kind_(kind), hint_(std::move(hint)) {}

  ErrorKind kind() const { return kind_; }
  const std::string& hint() const { return hint_; }

 private:
  ErrorKind kind_;
  std::string hint_;
};

// What work() gives, or nothing if it needs more memory than the call may have.
template <class Work>
std::optional<std::invoke_result_t<Work>> if_it_fits(const Work& work) {
  try {
    return work();
  } catch (const Error& error) {
    if (error.kind() != ErrorKind::memory_limit) throw;
    return std::nullopt;
  }
}

}  // namespace itemsets
