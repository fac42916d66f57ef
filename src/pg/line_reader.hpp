#pragma once

#include <optional>

#include "core/baskets/collector.hpp"
#include "core/baskets/dictionary.hpp"
#include "pg/name_reader.hpp"
#include "pg/utility_reader.hpp"

namespace itemsets::pg {

// Reads the (basket, item, utility) arguments of one aggregate call, for all of its groups. Its methods
// run inside guard() with no destructor in the way.
class LineReader {
 public:
  static LineReader& of(FunctionCallInfo fcinfo) {
    void* reader = fcinfo->flinfo->fn_extra;
    return reader != nullptr ? *static_cast<LineReader*>(reader) : make(fcinfo);
  }

  // As with sum(), a row with a NULL argument does not count.
  static bool skips(FunctionCallInfo fcinfo) {
    return PG_ARGISNULL(1) || PG_ARGISNULL(2) || (PG_NARGS() > 3 && PG_ARGISNULL(3));
  }

  LineReader(NameReader keys, NameReader items, std::optional<UtilityReader> utilities);

  void add_to(Collector& lines, FunctionCallInfo fcinfo) {
    const Datum key = PG_GETARG_DATUM(1);
    const ItemId item = item_of(PG_GETARG_DATUM(2));
    lines.add(keys_.is_direct() ? keys_.name(key) : remembered_key(key), item,
              utilities_ ? utilities_->read(PG_GETARG_DATUM(3)) : Decimal{1, 0});
  }

  Batch batch_of(const Collector& lines) { return lines.batch(keys_.kind(), catalogue_); }

 private:
  static LineReader& make(FunctionCallInfo fcinfo);
  // Small serial numbers go through an array, which stays in the cache beside a table scan.
  ItemId item_of(Datum item) {
    return item < small_items_.size() && small_items_[item] != unseen ? small_items_[item]
                                                                      : look_up_item(item);
  }
  ItemId look_up_item(Datum item);
  // A basket's lines usually come together, so its key is spelled out once.
  Name remembered_key(Datum key);

  static constexpr ItemId unseen = UINT32_MAX;

  NameReader keys_;
  NameReader items_;
  std::optional<UtilityReader> utilities_;
  Dictionary item_images_;
  Vector<ItemId> small_items_;
  Catalogue catalogue_;
  size_t catalogue_bytes_ = 0;
  std::optional<Name> last_image_;
  Name last_key_;
  std::string last_image_text_;
  std::string last_key_text_;
};

}  // namespace itemsets::pg
