// Checking the arguments that searches share. Backend code, except where noted.
#pragma once

#include "core/topk/request.hpp"
#include "pg/postgres.hpp"

namespace itemsets::pg {

void require_not_negative(const char* name, int64 value);

// NULL stands for the default, or for no limit.
uint64_t count_limit_argument(FunctionCallInfo fcinfo, int number, const char* name);
uint64_t k_argument(FunctionCallInfo fcinfo, int number);
uint64_t min_support_argument(FunctionCallInfo fcinfo, int number);
// Does not call the backend.
bool flag_argument(FunctionCallInfo fcinfo, int number);

struct SizeRange {
  uint32_t min = 1;
  uint32_t max = no_size_limit;

  bool operator==(const SizeRange&) const = default;
};
uint32_t min_size_argument(FunctionCallInfo fcinfo, int number);
// min_size, then max_size.
SizeRange size_arguments(FunctionCallInfo fcinfo, int first);

// The arguments that top_k and top_k_agg both begin with.
struct ShortRequest {
  uint64_t k;
  SizeRange sizes;
  uint64_t min_support;

  bool operator==(const ShortRequest&) const = default;
};
ShortRequest short_request(FunctionCallInfo fcinfo, int first);

// Neither calls the backend.
Scope scope_of(const ShortRequest& request);
Goal goal_of(const ShortRequest& request);

}  // namespace itemsets::pg
