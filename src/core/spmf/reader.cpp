#include "core/spmf/reader.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <numeric>

#include "core/runtime/error.hpp"
#include "core/runtime/threads.hpp"
#include "core/spmf/numbers.hpp"

namespace itemsets::spmf {
namespace {

constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";
constexpr std::string_view name_prefix = "@ITEM=";
// Enough to find a word by, and short enough for a message.
constexpr size_t longest_quote = 40;

constexpr const char* basket_hint =
    "A basket is whole numbers with spaces between, as in \"3 7\", or items:total:utilities, "
    "as in \"3 7:9:4 5\". A comment begins with #.";
constexpr const char* path_hint =
    "Pass the contents of the file and not its name, as in pg_read_file('/data/retail.txt').";
constexpr const char* sequence_hint =
    "In SPMF, -1 and -2 mark a file of sequences, which this does not read.";
constexpr const char* name_hint =
    "A name is given once, as in \"@ITEM=7=green tea\". To read only the numbers, "
    "pass item_names => false.";

bool is_blank(char c) { return c == ' ' || c == '\t'; }

bool looks_like_a_path(std::string_view word) {
  return word.starts_with('/') || word.starts_with("./") ||
         std::ranges::any_of(std::array{".txt", ".dat", ".spmf"},
                             [&](const char* end) { return word.ends_with(end); });
}

// Each of these removes a part from the front of the text, and returns it.

template <class IsEnd>
std::string_view take_until(std::string_view& text, const IsEnd& is_end) {
  const std::string_view part(text.begin(), std::ranges::find_if(text, is_end));
  text.remove_prefix(part.size());
  return part;
}

void skip_blanks(std::string_view& text) { take_until(text, std::not_fn(is_blank)); }

// Empty if there is none left.
std::string_view take_word(std::string_view& text) {
  skip_blanks(text);
  return take_until(text, is_blank);
}

// With the mark that ends it, which is not returned.
std::string_view take_field(std::string_view& text, char mark) {
  const std::string_view field = text.substr(0, text.find(mark));
  text.remove_prefix(std::min(field.size() + 1, text.size()));
  return field;
}

std::string_view take_line(std::string_view& text) {
  const std::string_view line = take_until(text, [](char c) { return c == '\n' || c == '\r'; });
  text.remove_prefix(text.starts_with("\r\n") ? 2 : std::min<size_t>(1, text.size()));
  return line;
}

std::string quoted(std::string_view word) {
  size_t size = std::min(word.size(), longest_quote);
  const auto continues_character = [&](size_t at) { return (word[at] & 0xC0) == 0x80; };
  while (size > 0 && size < word.size() && continues_character(size)) --size;
  return '"' + std::string(word.substr(0, size)) + (size < word.size() ? "...\"" : "\"");
}

std::optional<int64_t> parse_item(std::string_view word) {
  int64_t item = 0;
  if (const auto plain = std::from_chars(word.begin(), word.end(), item);
      plain.ec == std::errc() && plain.ptr == word.end())
    return item;
  // As "7.0", from a program that holds every number as a float.
  std::string storage;
  return parse_name(NameKind::integer, word, storage).transform([](Name name) { return name.order; });
}

class FileReader {
 public:
  explicit FileReader(ItemNames item_names) : item_names_(item_names) {}

  void read_line(std::string_view line) {
    ++line_number_;
    // Not only on the first line: files get joined.
    if (line.starts_with(byte_order_mark)) line.remove_prefix(byte_order_mark.size());
    skip_blanks(line);
    if (line.starts_with(name_prefix) && item_names_ == ItemNames::used) {
      read_name(line.substr(name_prefix.size()));
    } else if (!line.empty() && !std::string_view("#%@").contains(line[0])) {
      read_basket(line);
    }
  }

  Batch finish() && {
    Vector<int64_t> keys(draft_.starts.size() - 1);
    std::ranges::iota(keys, 1);
    draft_.keys = Names(std::move(keys));
    draft_.item_names = given_names_.empty() ? std::move(numbers_).names() : names_of_items();
    return canonical(std::move(draft_));
  }

 private:
  [[noreturn]] void fail(std::string problem, const char* hint = basket_hint) const {
    throw MalformedLine{line_number_, std::move(problem), hint};
  }

  void read_name(std::string_view line) {
    const auto item = line.contains('=') ? parse_item(take_field(line, '=')) : std::nullopt;
    if (!item) fail("@ITEM needs a number and a name", name_hint);
    if (given_names_.emplace(*item, line).first->second != line)
      fail("item " + std::to_string(*item) + " has another name already", name_hint);
  }

  void read_basket(std::string_view line) {
    // The fourth is a time or a period.
    const auto field_count = std::ranges::count(line, ':') + 1;
    const size_t first_line = draft_.line_count();
    read_items(take_field(line, ':'));
    if (field_count == 2 || field_count > 4)
      fail("it has " + std::to_string(field_count) + " fields, and not 1, 3 or 4");
    // A mixture is most likely a file that was cut short.
    const bool has_utilities = field_count > 1;
    if (!has_utilities_) has_utilities_ = has_utilities;
    if (has_utilities != has_utilities_)
      fail(has_utilities ? "it has utilities, and earlier baskets have none"
                         : "it has no utilities, and earlier baskets have");
    if (has_utilities) {
      check_total(take_field(line, ':'));
      read_utilities(take_field(line, ':'));
    } else {
      draft_.utilities.resize(draft_.line_count(), 1);
    }
    if (draft_.utilities.size() != draft_.line_count())
      fail("the number of its items is " + std::to_string(draft_.line_count() - first_line) +
           ", and that of its utilities " + std::to_string(draft_.utilities.size() - first_line));
    check_line_count(draft_.line_count());
    if (draft_.line_count() > first_line) draft_.starts.push_back(draft_.line_count());
  }

  void read_items(std::string_view field) {
    for (std::string_view word; !(word = take_word(field)).empty();) {
      checkpoint();
      const std::optional<int64_t> item = parse_item(word);
      if (!item) fail(quoted(word) + " is not an item", looks_like_a_path(word) ? path_hint : basket_hint);
      if (*item < 0) fail("the item " + quoted(word) + " is negative", sequence_hint);
      draft_.items.push_back(numbers_.intern({*item, {}}));
    }
  }

  // Its value is of no use: many files leave losses out of it, and some have it wrong.
  void check_total(std::string_view field) const {
    std::string_view rest = field;
    if (!is_number(take_word(rest)) || !take_word(rest).empty()) fail(quoted(field) + " is not a total");
  }

  void read_utilities(std::string_view field) {
    for (std::string_view word; !(word = take_word(field)).empty();) {
      checkpoint();
      try {
        const std::optional<Decimal> amount = parse_utility(word);
        if (!amount) fail(quoted(word) + " is not a utility", "Write it as 12, -0.25 or 1.5E3.");
        add_utility(*amount);
      } catch (const Error& error) {
        if (error.kind() != ErrorKind::overflow) throw;
        throw Error(error.kind(), error.what() + (" in line " + std::to_string(line_number_)), error.hint());
      }
    }
  }

  void add_utility(Decimal amount) {
    if (amount.decimals > draft_.decimals) {
      for_each_step(draft_.utilities.size(), [&](size_t line) {
        draft_.utilities[line] = rescaled({draft_.utilities[line], draft_.decimals}, amount.decimals);
      });
      draft_.decimals = amount.decimals;
    }
    draft_.utilities.push_back(rescaled(amount, draft_.decimals));
  }

  // Items that share a name are still different items, so each of those gets its number added.
  Names names_of_items() const {
    const Vector<int64_t>& numbers = numbers_.names().orders();
    const auto plain_name = [&](int64_t number) {
      const auto given = given_names_.find(number);
      return given != given_names_.end() ? std::string(given->second) : std::to_string(number);
    };
    Dictionary plain_names(NameKind::text);
    const auto place_of = [&](const std::string& name) {
      checkpoint();
      return plain_names.intern(name_of(NameKind::text, name));
    };
    Vector<Count> bearers(numbers.size(), 0);
    for (const int64_t number : numbers) ++bearers[place_of(plain_name(number))];

    Dictionary names(NameKind::text);
    for (const int64_t number : numbers) {
      std::string name = plain_name(number);
      if (bearers[place_of(name)] > 1) name += " #" + std::to_string(number);
      const uint32_t next = names.names().size();
      if (names.intern(name_of(NameKind::text, name)) != next)
        throw Error(ErrorKind::invalid_argument,
                    "item " + std::to_string(number) + " cannot be told from another by its name", name_hint);
    }
    return std::move(names).names();
  }

  ItemNames item_names_;
  size_t line_number_ = 0;
  std::optional<bool> has_utilities_;  // known from the first basket on
  Batch draft_;
  Dictionary numbers_{NameKind::integer};
  HashMap<int64_t, std::string_view, WordHash> given_names_;
};

}  // namespace

Batch read(std::string_view text, ItemNames item_names) {
  FileReader reader(item_names);
  while (!text.empty()) {
    checkpoint();
    reader.read_line(take_line(text));
  }
  return std::move(reader).finish();
}

}  // namespace itemsets::spmf
