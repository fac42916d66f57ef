#pragma once

#include "core/baskets/names.hpp"
#include "pg/datums.hpp"

namespace itemsets::pg {

enum class NameRole { basket, item };

// The text of a char(n), whose trailing spaces mean nothing.
inline std::string_view unpadded(std::string_view text) {
  return text.substr(0, text.find_last_not_of(' ') + 1);
}

// Reads basket keys or items of one SQL type as names that no session setting changes. Backend code.
class NameReader {
 public:
  // What a datum shows of its name without being spelled out.
  enum class Form : uint8_t {
    integer,  // integer() is the name
    text,     // bytes() are the name
    uuid,     // bytes() compare as the names do, and uuid_names() spells them
    other,
  };

  NameReader(Oid type, NameRole role);

  NameKind kind() const { return kind_; }
  Form form() const { return form_; }

  int64_t integer(Datum value) const {
    if (type_ == INT4OID) return DatumGetInt32(value);
    return type_ == INT8OID ? DatumGetInt64(value) : DatumGetInt16(value);
  }
  std::string_view bytes(Datum value) const {
    if (length_ > 0) return {DatumGetPointer(value), static_cast<size_t>(length_)};
    const std::string_view text = as_text(bytes_of(value));
    return type_ == BPCHAROID ? unpadded(text) : text;
  }

  // The kind of list that can hold images.
  NameKind image_kind() const { return by_value_ ? NameKind::integer : NameKind::text; }
  // The datum's own bytes. Equal images have equal names, though 1.0 and 1.00 have two images.
  Name image(Datum value) const {
    if (by_value_) return {static_cast<int64_t>(value), {}};
    return name_of(NameKind::text, type_ == UNKNOWNOID ? DatumGetCString(value) : bytes(value));
  }

  // That of a name which is no integer. It lives in the current memory context, or in the datum.
  std::string_view text(Datum value) const;

 private:
  Oid type_;
  NameKind kind_ = NameKind::text;
  Form form_ = Form::other;
  int16 length_ = 0;
  bool by_value_ = false;
};

// Runs inside guard().
Names uuid_names(const Names& uuids);

// Names are equal only where their bytes are, which such a collation would contradict.
void require_deterministic(Oid collation);

}  // namespace itemsets::pg
