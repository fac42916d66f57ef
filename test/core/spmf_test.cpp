#include <gtest/gtest.h>

#include "core/spmf/numbers.hpp"
#include "core/spmf/reader.hpp"
#include "core/spmf/writer.hpp"
#include "core/support.hpp"

namespace itemsets::testing {
namespace {

std::string file_of(const Batch& batch) {
  std::string file;
  spmf::write(batch, spmf::Utilities::written, [&](std::string_view line) { file.append(line) += '\n'; });
  return file;
}

std::string utility_text(std::string_view word) {
  std::string text;
  if (const auto amount = spmf::parse_utility(word)) spmf::append_utility(*amount, text);
  return text;
}

// Lines in the order of their baskets, with whatever a reader should pass over.
std::string untidy_file(Random& random, const Lines& lines) {
  const auto pick = [&](std::initializer_list<const char*> choices) {
    return choices.begin()[random() % choices.size()];
  };
  std::map<int64_t, Lines> baskets;
  for (const Line& line : lines) baskets[line.basket].push_back(line);
  std::string file = pick({"", "\xEF\xBB\xBF"});
  for (auto& [key, basket] : baskets) {
    std::ranges::shuffle(basket, random);
    file += pick({"", "", " ", "\n", "# 1 2\n", "%:\r\n", "@TITLE=x\n", " \t\r\n"});
    for (const Line& line : basket) file += std::to_string(line.item) + pick({" ", "\t", "  ", ".0 "});
    file += ":" + std::to_string(between(random, -9, 9)) + pick({":", " : "});
    for (const Line& line : basket) file += std::to_string(line.utility) + pick({" ", "\t", ".00 ", "0E-1 "});
    file += pick({"\n", "\r\n", "\r", ":1700000000\n"});
  }
  return file;
}

TEST(Spmf, UntidyFilesGiveTheirLinesAndComeBackFromWriting) {
  Random random(1);
  for (int round = 0; round < cases(200); ++round) {
    const Lines lines = random_lines(random, random_shop(random, 12), between(random, 1, 20), 1);
    const Batch batch = batch_of(lines);
    ASSERT_EQ(spmf::read(untidy_file(random, lines)), batch) << round;
    ASSERT_EQ(spmf::read(file_of(batch)), batch) << round;
  }
}

TEST(Spmf, UtilitiesRoundHalfAwayFromZero) {
  const std::vector<std::pair<std::string, std::string>> readings{
      {"+7", "7"},           {"-.50", "-0.5"},     {"3.", "3"},
      {"1.0E7", "10000000"}, {"25e-3", "0.025"},   {"-5e-7", "-0.000001"},
      {"4.9e-7", "0"},       {"0.9999995", "1"},   {"1e-300", "0"},
      {"0e300", "0"},        {"1.2999999", "1.3"}, {"999999999999999999.000", "999999999999999999"}};
  for (const auto& [written, read] : readings) EXPECT_EQ(utility_text(written), read) << written;
  for (const char* word : {"", "-", ".", "1e", "1e+-2", "1,5", "1.2.3", "NaN", "0x10", "1e99999"})
    EXPECT_FALSE(spmf::is_number(word)) << word;
  EXPECT_THROW(spmf::parse_utility("1e18"), Error);
}

TEST(Spmf, AnyTextIsReadOrRefusedAtOneOfItsLines) {
  const std::vector<std::string> pieces{"1", "2", "9", " ", " ",      ":", ":",          "\n",
                                        "-", ".", "e", "#", "@ITEM=", "=", "1 2:3:1 2\n"};
  Random random(2);
  int read = 0;
  for (int round = 0; round < cases(20'000); ++round) {
    std::string text;
    for (int count = between(random, 1, 9); count > 0; --count) text += pieces[random() % pieces.size()];
    try {
      const Batch batch = spmf::read(text);
      if (batch.basket_count() == 0) continue;
      ++read;
      ASSERT_EQ(decode(Value(encode(batch))), batch) << text;
      ASSERT_EQ(file_of(spmf::read(file_of(batch))), file_of(batch)) << text;
    } catch (const spmf::MalformedLine& line) {
      ASSERT_LE(line.number, std::ranges::count(text, '\n') + size_t{1}) << text;
    } catch (const Error& error) {
      ASSERT_EQ(error.kind(), ErrorKind::overflow) << text;
    }
  }
  EXPECT_GT(read, 1000);
}

}  // namespace
}  // namespace itemsets::testing
