// The batches that a user's query returns. All of it runs inside guard(), with the caller's rights and under
// the active snapshot.
#pragma once

#include "core/passes/passes.hpp"
#include "pg/boundary.hpp"
#include "pg/nodes.hpp"
#include "pg/query.hpp"

namespace itemsets::pg {

class QueryBatches final : public passes::Batches {
 public:
  // Refuses a query that writes, or returns anything but one column of baskets.
  explicit QueryBatches(Datum sql);

  bool for_each_row(const std::function<bool(ByteSpan)>& visit) override;
  void feed(passes::Pass& pass) override;
  bool is_remote() const override { return is_remote_; }

 private:
  void analyze();
  PlannedStmt* plan_pass(int first_branch, int count, ParamListInfo order) const;
  // Calls visit(value) for each that is not NULL, until it returns false. make_plan is backend code.
  bool run(const std::function<PlannedStmt*(ParamListInfo&)>& make_plan,
           const std::function<bool(Datum)>& visit) const;

  const char* sql_;
  Query* query_ = nullptr;
  Oid column_type_ = InvalidOid;
  List* branches_ = NIL;
  bool is_remote_ = false;
  bool is_split_ = false;
};

}  // namespace itemsets::pg
