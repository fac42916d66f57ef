#include "pg/constraint_arguments.hpp"

#include "pg/near_misses.hpp"

extern "C" {
#include <utils/builtins.h>
}

namespace itemsets::pg {

WrittenChoice choice_argument(FunctionCallInfo fcinfo, int number, const char* name) {
  if (PG_ARGISNULL(number)) return std::nullopt;
  return items_argument(fcinfo, number, name);
}

ItemConstraints constraint_arguments(FunctionCallInfo fcinfo, int first) {
  return {items_argument(fcinfo, first, "containing"), choice_argument(fcinfo, first + 1, "containing_any"),
          items_argument(fcinfo, first + 2, "excluding")};
}

Batch decode_for_call(FunctionCallInfo fcinfo, const Value& value, const WrittenItems& excluding) {
  warn_of_near_misses(fcinfo, value);
  return decode_without(value, excluding);
}

size_t rank_by_argument(FunctionCallInfo fcinfo, int number, std::initializer_list<std::string_view> words) {
  if (PG_ARGISNULL(number)) return 0;
  const char* given = call([&] { return text_to_cstring(PG_GETARG_TEXT_PP(number)); });
  const size_t place = std::ranges::find(words, given) - words.begin();
  if (place < words.size()) return place;
  std::string listed;
  for (const std::string_view& word : words) {
    if (!listed.empty()) listed += &word + 1 == words.end() ? " or " : ", ";
    listed.append("'").append(word).append("'");
  }
  call([&] {
    ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
            errmsg("rank_by must be %s, not \"%s\"", listed.c_str(), given));
  });
  std::unreachable();
}

}  // namespace itemsets::pg
