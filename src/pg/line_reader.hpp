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

  [[gnu::always_inline]] void add_to(Collector& lines, FunctionCallInfo fcinfo) {
    const Decimal utility = utilities_ ? utilities_->read(PG_GETARG_DATUM(3)) : Decimal{1, 0};
    lines.add(key_field(PG_GETARG_DATUM(1)), item_field(PG_GETARG_DATUM(2)), utility);
  }

  Batch batch_of(const Collector& lines) const;

 private:
  using Field = Collector::Field;
  using Form = NameReader::Form;

  static LineReader& make(FunctionCallInfo fcinfo);

  [[gnu::always_inline]] Field key_field(Datum key) {
    if (keys_.form() == Form::integer) return Field(keys_.integer(key));
    return Field(keys_.form() == Form::other ? remembered_key(key) : keys_.bytes(key));
  }
  // A basket's lines usually come together, so its key is spelled out once.
  std::string_view remembered_key(Datum key);

  // An item that is long, or slow to spell out, is listed once and its lines hold its number. Among texts,
  // none of which has a zero byte, that follows one.
  [[gnu::always_inline]] Field item_field(Datum item) {
    if (items_.form() == Form::integer) return Field(items_.integer(item));
    if (items_.form() == Form::other) return Field(number_of_image(item));
    const std::string_view bytes = items_.bytes(item);
    if (bytes.size() <= Collector::max_item_bytes) return Field(bytes);
    return Field((number_of_text(bytes) + 1) << 8);
  }
  int64_t number_of_image(Datum item);
  int64_t number_of_text(std::string_view text);
  void count_listed(size_t text_bytes);
  Names item_names(Names fields) const;

  NameReader keys_;
  NameReader items_;
  std::optional<UtilityReader> utilities_;
  Dictionary listed_;  // long texts, or the images of items of another form
  Names image_names_;
  size_t listed_bytes_ = 0;
  std::optional<Name> last_image_;
  std::string last_image_text_;
  std::string last_key_;
};

}  // namespace itemsets::pg
