// from_spmf() and to_spmf().
#include "core/spmf/reader.hpp"
#include "core/spmf/writer.hpp"
#include "pg/datums.hpp"
#include "pg/rows.hpp"

extern "C" {
#include <funcapi.h>
#include <utils/builtins.h>
}

namespace itemsets::pg {
namespace {

// Each call of add_rows() makes a memory context, so lines go to it in bunches of about this many bytes.
constexpr size_t bunch_bytes = 1 << 16;

Batch read_file(std::string_view contents, spmf::ItemNames item_names) {
  try {
    return spmf::read(contents, item_names);
  } catch (const spmf::MalformedLine& line) {
    call([&] {
      ereport(ERROR, errcode(ERRCODE_INVALID_TEXT_REPRESENTATION),
              errmsg("line %zu of the SPMF file is malformed: %s", line.number,
                     TextDatumGetCString(text_datum(line.problem))),
              errhint("%s", line.hint));
    });
    std::unreachable();
  }
}

}  // namespace

SQL_FUNCTION(itemsets_from_spmf) {
  const std::string_view contents = to_utf8(as_text(bytes_of(PG_GETARG_DATUM(0))));
  const auto item_names = PG_GETARG_BOOL(1) ? spmf::ItemNames::used : spmf::ItemNames::ignored;
  return guard_limited([&] {
    const Bytes bytes = encode(read_file(contents, item_names));
    return return_baskets(fcinfo, Value(bytes));
  });
}

SQL_FUNCTION(itemsets_to_spmf) {
  // start_rows() is for functions with several columns.
  InitMaterializedSRF(fcinfo, MAT_SRF_USE_EXPECTED_DESC);
  const auto utilities = PG_GETARG_BOOL(1) ? spmf::Utilities::written : spmf::Utilities::left_out;
  guard_limited([&] {
    Names bunch(NameKind::text);
    const auto flush = [&] {
      add_rows(fcinfo, bunch.size(), [&](size_t index, Row& row) { row.add(name_datum(bunch, index)); });
      bunch = Names(NameKind::text);
    };
    spmf::write(batch_argument(fcinfo, 0), utilities, [&](std::string_view line) {
      bunch.push_back(name_of(NameKind::text, line));
      if (bunch.text_bytes() >= bunch_bytes) flush();
    });
    flush();
  });
  PG_RETURN_VOID();
}

}  // namespace itemsets::pg
