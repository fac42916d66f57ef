// A query of ours. It is planned for its own parameters, so that it locks only the partitions that it reads.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "stream/identity.hpp"
#include "stream/source/hidden_inputs.hpp"

extern "C" {
#include <nodes/params.h>
}

namespace itemsets::stream {

// Runs inside guard() and in_savepoint(), which frees its memory.
class Statement {
 public:
  // The bodies of the user's functions get that path, if there is one.
  explicit Statement(const char* search_path = nullptr, HiddenInputs* inputs = nullptr)
      : search_path_(search_path), inputs_(inputs) {}

  // Returns how the query refers to it.
  std::string parameter(Datum value, Oid type);

  // Under the active snapshot. A row lasts until the next.
  void run(const std::string& sql, const std::function<void(TupleTableSlot*)>& visit) const;
  // The same, unless the tables that it reads have more than so many pages together.
  bool run_if_within(std::optional<uint64_t> most_pages, const std::string& sql,
                     const std::function<void(TupleTableSlot*)>& visit) const;

 private:
  const char* search_path_;
  HiddenInputs* inputs_;
  std::vector<ParamExternData> parameters_;
};

}  // namespace itemsets::stream
