#include <algorithm>

#include "core/baskets/item_names.hpp"
#include "core/runtime/threads.hpp"
// The core's headers come before PostgreSQL's.
#include "pg/datums.hpp"
#include "pg/near_misses.hpp"

extern "C" {
#include <access/xact.h>
#include <catalog/pg_collation.h>
#include <funcapi.h>
#include <mb/pg_wchar.h>
#include <utils/builtins.h>
#include <utils/formatting.h>
#include <utils/syscache.h>
}

namespace itemsets::pg {
namespace {

// A statement may make a call for each of many windows or carts, and a misspelling shows in the first few.
constexpr int checked_calls = 10;
// More would bury the rows.
constexpr size_t most_warnings = 5;

// What has been done for the client's current statement.
struct StatementSoFar {
  TimestampTz start = 0;
  int calls = 0;
  std::vector<std::string> warned_of;
};

StatementSoFar& current_statement() {
  static StatementSoFar statement;
  if (statement.start != GetCurrentStatementStartTimestamp())
    statement = {GetCurrentStatementStartTimestamp(), 0, {}};
  return statement;
}

bool is_beyond_ascii(char c) { return IS_HIGHBIT_SET(c); }

// In lower case, and without white space.
std::string loosely(std::string_view name) {
  std::string loose(name);
  if (GetDatabaseEncoding() == PG_UTF8 && std::ranges::any_of(name, is_beyond_ascii)) {
    char* lowered = call([&] { return str_tolower(name.data(), name.size(), DEFAULT_COLLATION_OID); });
    loose = lowered;
    pfree(lowered);
    constexpr std::string_view no_break_space = "\xC2\xA0";
    for (size_t at = 0; (at = loose.find(no_break_space, at)) != std::string::npos;)
      loose.erase(at, no_break_space.size());
  }
  std::erase_if(loose, [](unsigned char c) { return c <= ' '; });
  for (char& c : loose) c = static_cast<char>(pg_ascii_tolower(c));
  return loose;
}

// Backend code, as is the next.
const char* argument_name(FunctionCallInfo fcinfo, int number) {
  HeapTuple function = SearchSysCache1(PROCOID, ObjectIdGetDatum(fcinfo->flinfo->fn_oid));
  Oid* types = nullptr;
  char** names = nullptr;
  char* modes = nullptr;
  get_func_arg_info(function, &types, &names, &modes);
  ReleaseSysCache(function);
  return names[number];
}

// A value from another database may hold a name that this one cannot spell.
const char* quotable(const std::string& name) {
  if (!needs_conversion()) return name.c_str();
  char* ascii = pstrdup(name.c_str());
  std::ranges::replace_if(ascii, ascii + name.size(), is_beyond_ascii, '?');
  return ascii;
}

// The items of one call, less those that have been seen to match.
class UnmatchedItems {
 public:
  UnmatchedItems(const char* argument, std::span<const std::string> items) { add(argument, items); }

  explicit UnmatchedItems(FunctionCallInfo fcinfo) {
    StatementSoFar& statement = current_statement();
    if (statement.calls == checked_calls) return;
    for (int number = 0; number < PG_NARGS(); ++number) {
      if (PG_ARGISNULL(number)) continue;
      if (call([&] { return get_fn_expr_argtype(fcinfo->flinfo, number); }) != TEXTARRAYOID) continue;
      add(call([&] { return argument_name(fcinfo, number); }), non_null_items(fcinfo, number));
    }
    if (!empty()) ++statement.calls;
  }

  bool empty() const { return unmatched_.empty(); }
  std::optional<std::string> first_near_name() const { return unmatched_.front().near_name; }

  void look_in(const Names& names) {
    if (names.size() == 0) return;
    kind_ = names.kind();
    std::erase_if(unmatched_, [&](const Item& item) {
      checkpoint();
      return names.find_written(item.written).has_value();
    });
    if (!empty() && kind_ == NameKind::text) note_near_names(names);
  }

  void warn() const {
    std::string storage;
    for (const Item& item : unmatched_)
      if (item.near_name || !parse_name(kind_, item.written, storage)) warn_once(item);
  }

 private:
  struct Item {
    const char* argument;
    std::string written;
    std::optional<std::string> near_name;
  };

  void add(const char* argument, std::span<const std::string> items) {
    listed_.append_range(items);
    for (const std::string& item : items) unmatched_.push_back({argument, item, std::nullopt});
  }

  // A name that the call lists as well is no sign of a mistake: some shops sell both "M" and "m".
  void note_near_names(const Names& names) {
    HashMap<std::string, Item*> by_loose_name;
    for (Item& item : unmatched_) by_loose_name.emplace(loosely(item.written), &item);
    for (size_t index = 0; index < names.size(); ++index) {
      checkpoint();
      const std::string_view name = names[index].text;
      const auto found = by_loose_name.find(loosely(name));
      if (found != by_loose_name.end() && !std::ranges::contains(listed_, name))
        found->second->near_name = name;
    }
  }

  void warn_once(const Item& item) const {
    std::vector<std::string>& warned_of = current_statement().warned_of;
    if (warned_of.size() == most_warnings || std::ranges::contains(warned_of, item.written)) return;
    warned_of.push_back(item.written);
    call([&] {
      const char* argument = item.argument;
      const char* written = TextDatumGetCString(text_datum(item.written));
      if (item.near_name) {
        ereport(WARNING,
                errmsg("\"%s\" in %s does not match the item \"%s\"", written, argument,
                       quotable(*item.near_name)),
                errhint("Letter case and spaces count."));
      } else {
        ereport(WARNING, errmsg("\"%s\" in %s matches no item", written, argument),
                errhint("The items are of type %s. Write them as itemsets.lines() shows them.",
                        kind_name(kind_)));
      }
    });
  }

  std::vector<std::string> listed_;
  std::vector<Item> unmatched_;
  NameKind kind_ = NameKind::text;
};

}  // namespace

void warn_of_near_misses(FunctionCallInfo fcinfo, std::initializer_list<const Names*> known) {
  UnmatchedItems items(fcinfo);
  for (const Names* names : known) items.look_in(*names);
  items.warn();
}

void warn_of_near_misses(FunctionCallInfo fcinfo, const Value& value) {
  UnmatchedItems items(fcinfo);
  for (const Segment& segment : value.segments())
    if (!items.empty()) items.look_in(decode_item_names(segment));
  items.warn();
}

void warn_of_near_misses(const char* argument, std::span<const std::string> written, const Names& known) {
  UnmatchedItems items(argument, written);
  items.look_in(known);
  items.warn();
}

std::optional<std::string> near_name(const Names& known, std::string_view written) {
  UnmatchedItems item("", std::array{std::string(written)});
  item.look_in(known);
  return item.empty() ? std::nullopt : item.first_near_name();
}

}  // namespace itemsets::pg
