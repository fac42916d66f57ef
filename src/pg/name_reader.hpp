#pragma once

#include "core/baskets/names.hpp"
#include "pg/datums.hpp"

namespace itemsets::pg {

enum class NameRole { basket, item };

// Reads basket keys or items of one SQL type as names that no session setting changes. Backend code.
class NameReader {
 public:
  NameReader(Oid type, NameRole role);

  NameKind kind() const { return kind_; }
  // Whether name() is as cheap as image().
  bool is_direct() const { return kind_ == NameKind::integer || type_ == TEXTOID; }
  // The kind of list that can hold images.
  NameKind image_kind() const { return by_value_ ? NameKind::integer : NameKind::text; }

  // The datum's own bytes. Equal images have equal names, though 1.0 and 1.00 have two images.
  Name image(Datum value) const {
    if (by_value_) return {static_cast<int64_t>(value), {}};
    if (length_ == -1) return {0, as_text(bytes_of(value))};
    return {0, length_ > 0 ? std::string_view(DatumGetPointer(value), length_) : DatumGetCString(value)};
  }

  // Its text lives in the current memory context, or in the datum.
  Name name(Datum value) const {
    if (type_ == INT4OID) return {DatumGetInt32(value), {}};
    if (type_ == INT8OID) return {DatumGetInt64(value), {}};
    if (type_ == INT2OID) return {DatumGetInt16(value), {}};
    return name_from_text(value);
  }

 private:
  Name name_from_text(Datum value) const;

  Oid type_;
  NameKind kind_ = NameKind::text;
  int16 length_ = 0;
  bool by_value_ = false;
};

// Names are equal only where their bytes are, which such a collation would contradict.
void require_deterministic(Oid collation);

}  // namespace itemsets::pg
