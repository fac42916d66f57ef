#include <cmath>

#include "pg/datums.hpp"
#include "pg/numeric_layout.hpp"
#include "pg/utility_reader.hpp"

extern "C" {
#include <utils/builtins.h>
#include <utils/cash.h>
#include <utils/lsyscache.h>
}

namespace itemsets::pg {
namespace {

Decimal from_parts(bool negative, int64_t whole, int32_t millionths) {
  Decimal amount{millionths, max_decimals};
  if (millionths % 10'000 == 0) {
    amount = {millionths / 10'000, millionths == 0 ? 0 : 2};
  } else if (millionths % 100 == 0) {
    amount = {millionths / 100, 4};
  }
  if (__builtin_add_overflow(amount.digits, rescaled({whole, 0}, amount.decimals), &amount.digits))
    throw_overflow();
  return {negative ? -amount.digits : amount.digits, amount.decimals};
}

// PostgreSQL has no cheap way to scale a numeric, so this reads its digits.
Decimal from_numeric(Datum numeric) {
  using namespace numeric_layout;
  const ByteSpan bytes = bytes_of(numeric);
  const auto word = [&](size_t index) {
    int16_t value = 0;
    std::memcpy(&value, bytes.data() + index * sizeof value, sizeof value);
    return value;
  };
  const auto header = static_cast<uint16_t>(word(0));
  if ((header & not_finite) == not_finite) throw Error(ErrorKind::not_finite, "a utility is NaN or infinite");
  const bool is_short = (header & short_form) != 0;
  const bool negative = (header & (is_short ? short_negative : long_negative)) != 0;
  const int weight = is_short ? (header & short_weight) - (header & short_weight_sign) : word(1);
  const int first = is_short ? 1 : 2;
  const int count = static_cast<int>(bytes.size() / sizeof header) - first;
  const auto digit = [&](int index) { return index >= 0 && index < count ? word(first + index) : 0; };

  int64_t whole = 0;
  for (int index = 0; index <= weight; ++index) {
    if (whole >= turnover_limit / base) throw_overflow();
    whole = whole * base + digit(index);
  }
  return from_parts(negative, whole, (digit(weight + 1) * base + digit(weight + 2) + 50) / 100);
}

// A cast keeps 15 digits, which moves a number of this size by far less than the margin left here.
Decimal from_double(double number) {
  const double millionths = std::fabs(number) * 1e6;
  const double nearest = std::nearbyint(millionths);
  if (!(millionths < 1e13 && std::fabs(millionths - nearest) < 0.45))
    return from_numeric(DirectFunctionCall1(float8_numeric, Float8GetDatum(number)));
  const auto exact = static_cast<int64_t>(nearest);
  return from_parts(number < 0, exact / 1'000'000, static_cast<int32_t>(exact % 1'000'000));
}

// A cast keeps 6 digits, rounding to even. A double holds these products exactly.
Decimal from_float(float number) {
  for (int decimals = 0; decimals <= max_decimals; ++decimals) {
    const double shifted = static_cast<double>(number) * static_cast<double>(powers_of_ten[decimals]);
    if (std::fabs(shifted) >= 1e5 && std::fabs(shifted) < 1e6) return {std::llrint(shifted), decimals};
  }
  return from_numeric(DirectFunctionCall1(float4_numeric, Float4GetDatum(number)));
}

}  // namespace

UtilityReader::UtilityReader(Oid type) : type_(getBaseType(type)) {
  if (type_ == MONEYOID) smallest_coin_ = from_numeric(DirectFunctionCall1(cash_numeric, CashGetDatum(1)));
  if (type_ != INT2OID && type_ != INT4OID && type_ != INT8OID && type_ != NUMERICOID && type_ != FLOAT4OID &&
      type_ != FLOAT8OID && type_ != MONEYOID)
    ereport(ERROR, errcode(ERRCODE_DATATYPE_MISMATCH),
            errmsg("a utility cannot be of type %s", format_type_be(type)),
            type_is_array(type_)
                ? errhint("Make a row of each element, as in FROM orders, unnest(skus, prices) AS line "
                          "(item, utility).")
                : errhint("Cast it to a number, as in (utility)::%s.", type_ == BOOLOID ? "int" : "numeric"));
}

Decimal UtilityReader::read_other(Datum utility) const {
  if (type_ == NUMERICOID) return from_numeric(utility);
  if (type_ == FLOAT8OID) return from_double(DatumGetFloat8(utility));
  if (type_ == FLOAT4OID) return from_float(DatumGetFloat4(utility));
  if (type_ == INT2OID) return {DatumGetInt16(utility), 0};
  Decimal amount = smallest_coin_;
  if (__builtin_mul_overflow(DatumGetCash(utility), smallest_coin_.digits, &amount.digits)) throw_overflow();
  return amount;
}

}  // namespace itemsets::pg
