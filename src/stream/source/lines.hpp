// The view of lines holds a stream's expressions, so that they follow renames and are dumped as schema. Its
// columns are basket_1 and so on, item, utility, order_by, group_key and kept.
#pragma once

#include <string_view>

#include "stream/backend.hpp"

namespace itemsets::stream {

// The expressions are over the columns of the source.
struct Lines {
  Oid source;
  List* basket;
  Node* item;
  Node* utility;
  Node* order_by;
  Node* group_key;  // nullptr without groups
  Node* filter;     // nullptr if every line counts

  Oid order_type() const { return base_type_of(order_by); }
  Oid group_type() const { return group_key == nullptr ? TEXTOID : base_type_of(group_key); }
  // The columns of the source that the basket key is made of, in order.
  List* key_variables() const;
};

// A copy of the view's query. Locks the view.
Query* view_query(Oid view);

// The expressions are those of the query, not copies.
Lines lines_in(Query* query);
inline Lines lines_of(Oid view) { return lines_in(view_query(view)); }

// The source of a query whose expressions each give one value from one of its rows.
Oid only_source(const Query* query);

// The types of order_by and group_by are those whose text is exact and never changes.
void check_order_by(Oid type);
void check_group_by(Oid type);

// That text, in UTF-8. Equal values have equal text.
std::string_view exact_text(Datum value, Oid type);
Datum from_exact_text(std::string_view text, Oid type);

// Whether it is one of PostgreSQL's own equalities, under a collation that tells all spellings apart.
bool is_plain_equality(const Node* condition);

// An expression whose columns all belong to that relation, as SQL.
const char* sql_of(const Node* expression, Oid relation);

}  // namespace itemsets::stream
