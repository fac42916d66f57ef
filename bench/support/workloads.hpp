// The data that is mined, and the queries that mine it.
#pragma once

#include <string>
#include <vector>

namespace itemsets::bench {

// A data set cut into batches of equal size. Only its full windows are mined.
struct Workload {
  std::string name;
  int batch_baskets;
  int window_size;
  int batch_count;

  int basket_count() const { return batch_baskets * batch_count; }
  int window_count() const { return batch_count - window_size + 1; }

  // A query of (basket, item, utility), for a window counted from 1.
  std::string lines_of_window(int period) const;

  // Queries of (batch, baskets): from the data set's own cut of its lines, and stored for any cut.
  std::string collect_batches() const;
  std::string store_batches() const;

  // A query of (period, rank, utility, support, items).
  std::string top_k_of_windows(const std::string& batches, int k) const;
};

Workload load_workload(const std::string& name);
std::vector<Workload> load_standard_workloads();

// Windows of 100 batches, with 100 more to slide over.
std::vector<Workload> load_one_percent_workloads();

// A query of (period, baskets), for each full window over batches that are numbered from 1.
std::string windows_of(const std::string& batches, int window_size);

// A query of (basket, item, utility), for a range of a data set's baskets, counted from 1.
std::string lines_between(const std::string& data_set, int first, int last);

inline const std::string stored_value = "(TABLE value)";

// Collects a query of (basket, item, utility) into a table of one row, and returns stored_value to read it.
std::string store_value(const std::string& lines, const std::string& arguments = "basket, item, utility");

// A query of the rows of a function that takes a value first.
std::string call(const std::string& function, const std::string& value, const std::string& arguments = "");

}  // namespace itemsets::bench
