#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "core/baskets/packed.hpp"
#include "core/baskets/utility_codes.hpp"
#include "core/codec_support.hpp"

namespace itemsets::testing {
namespace {

using ::testing::HasSubstr;

template <class Body>
std::string damage_in(const Body& body) {
  try {
    body();
  } catch (const Error& error) {
    EXPECT_EQ(error.kind(), ErrorKind::damaged_value);
    return error.what();
  }
  return "none";
}

// A sealed value with the header of `batch` and any payload.
Bytes sealed(const Batch& batch, Encoding encoding, ByteSpan payload) {
  Bytes bytes{format_version};
  write_segment(batch, encoding, payload, bytes);
  return bytes;
}

Batch copies_of_a_basket(int baskets, int items) {
  Lines lines;
  for (int basket = 0; basket < baskets; ++basket)
    for (int item = 0; item < items; ++item) lines.push_back({basket, item, 1});
  return batch_of(lines);
}

TEST(Codec, NumbersOfEverySizeComeBack) {
  Vector<uint64_t> edges{0, 30'847, 30'848, UINT64_MAX};
  for (int bits = 1; bits < 64; ++bits)
    edges.insert(edges.end(), {(uint64_t{1} << bits) - 1, uint64_t{1} << bits});
  Vector<uint64_t> several_pieces(600'000);
  for (size_t index = 0; index < several_pieces.size(); ++index)
    several_pieces[index] = index < 300'000 ? index % 256 : index % 40'000;
  for (const auto& numbers :
       {edges, several_pieces, Vector<uint64_t>(), Vector<uint64_t>{255}, Vector<uint64_t>{256}}) {
    Bytes bytes;
    Writer out(bytes);
    pack_numbers(numbers, out);
    Reader in(bytes);
    EXPECT_TRUE(unpack_numbers<uint64_t>(in, numbers.size()) == numbers);
    EXPECT_TRUE(in.rest().empty());
  }
}

TEST(Codec, EveryEncodingGivesTheBatchBack) {
  Random random(1);
  int with_links = 0;
  for (int round = 0; round < 300; ++round) {
    SCOPED_TRACE(round);
    const Batch batch = bundled_batch(random, between(random, 1, round % 20 == 0 ? 1500 : 60));
    const Links links = own_links(batch);
    with_links += links.itemsets.size() > 0 ? 1 : 0;
    const Bytes linked = linked_value(batch, links);
    ASSERT_TRUE(decode_links(Value(linked).segments()[0]).first == links);
    for (const Bytes& bytes : {encode(batch), linked, linked_value(batch, {})}) {
      ASSERT_TRUE(decode(Value(bytes)) == batch);
      ASSERT_TRUE(decode_keys(Value(bytes).segments()[0]) == batch.keys);
    }
  }
  EXPECT_GT(with_links, 150);
}

TEST(Codec, ExtremeNamesAndUtilitiesComeBack) {
  for (const Utility utility : {turnover_limit - 2, 2 - turnover_limit, Utility{0}}) {
    const Batch batch =
        batch_of({{INT64_MIN, INT64_MAX, utility}, {INT64_MAX, INT64_MIN, 0}, {0, INT64_MAX, -1}});
    EXPECT_TRUE(decode(Value(encode(batch))) == batch);
    EXPECT_TRUE(decode(Value(linked_value(batch, {}))) == batch);
  }
}

TEST(Codec, KeysAreReadWithoutTheLines) {
  const Batch batch = copies_of_a_basket(100, 2000);
  for (const Bytes& bytes : {encode(batch), linked_value(batch, {})}) {
    size_t held = 0;
    const MemoryLimit limit(10'000, held);
    EXPECT_TRUE(decode_keys(Value(bytes).segments()[0]) == batch.keys);
  }
}

TEST(Codec, AByteStandsForAtMostSixteenEntries) {
  const Batch batch = copies_of_a_basket(1000, 40);
  const Bytes bytes = linked_value(batch, own_links(batch));
  const ByteSpan payload = Value(bytes).segments()[0].payload;
  EXPECT_EQ(payload.size(), (40'000 + 1000 + 40) / 16);
  EXPECT_TRUE(decode(Value(bytes)) == batch);
  EXPECT_THAT(
      damage_in([&] { return Value(sealed(batch, Encoding::linked, payload.first(payload.size() - 1))); }),
      HasSubstr("too many lines"));
  EXPECT_THAT(damage_in([&] { return Value(sealed(batch, Encoding::plain, Bytes(39'999, 0))); }),
              HasSubstr("too many lines"));
}

TEST(Codec, AByteStandsForAtMostThirtyTwoOfText) {
  Batch batch = copies_of_a_basket(8, 1);
  batch.keys = Names(NameKind::text);
  for (char last = 'a'; last < 'i'; ++last)
    batch.keys.push_back(name_of(NameKind::text, std::string(299'999, 'k') + last));
  const Bytes bytes = linked_value(batch, {});
  const ByteSpan payload = Value(bytes).segments()[0].payload;
  EXPECT_EQ(payload.size(), 8 * 300'000 / 32);
  EXPECT_TRUE(decode(Value(bytes)) == batch);
  EXPECT_THAT(
      damage_in([&] { decode(Value(sealed(batch, Encoding::linked, payload.first(payload.size() - 1)))); }),
      HasSubstr("names are too long"));
}

// The columns of two baskets of the items 0, 1 and 2, as they are stored.
struct StoredLinks {
  Vector<uint32_t> link_sizes{2};
  Vector<uint32_t> link_items{0, 0};
  Vector<uint32_t> use_counts{1, 1};
  Vector<uint32_t> uses{0, 0};
  Vector<uint32_t> loose_sizes{1, 1};
  Vector<uint32_t> loose_items{2, 2};
};

std::string damage_from(const std::function<void(StoredLinks&)>& change) {
  const Batch batch = copies_of_a_basket(2, 3);
  StoredLinks stored;
  change(stored);
  Bytes payload;
  Writer out(payload);
  pack_names(batch.keys, out);
  pack_names(batch.item_names, out);
  out.varint(stored.link_sizes.size());
  for (const auto& column : {stored.link_sizes, stored.link_items, stored.use_counts, stored.uses,
                             stored.loose_sizes, stored.loose_items})
    pack_numbers(column, out);
  pack_utilities(batch, out);
  return damage_in([&] { EXPECT_TRUE(decode(Value(sealed(batch, Encoding::linked, payload))) == batch); });
}

TEST(Codec, ADamagedLinkIsAnError) {
  EXPECT_EQ(damage_from([](StoredLinks&) {}), "none");
  EXPECT_THAT(damage_from([](StoredLinks& s) { s.uses[1] = 1; }), HasSubstr("leads nowhere"));
  EXPECT_THAT(damage_from([](StoredLinks& s) { s.link_items[1] = 2; }), HasSubstr("has no name"));
  EXPECT_THAT(damage_from([](StoredLinks& s) { s.link_items[1] = UINT32_MAX; }), HasSubstr("has no name"));
  EXPECT_THAT(damage_from([](StoredLinks& s) { s.link_sizes[0] = UINT32_MAX; }), HasSubstr("do not add up"));
  EXPECT_THAT(damage_from([](StoredLinks& s) { s.use_counts[0] = UINT32_MAX; }), HasSubstr("do not add up"));
  EXPECT_THAT(damage_from([](StoredLinks& s) { s.loose_items[0] = 1; }), HasSubstr("out of order"));
  EXPECT_THAT(damage_from([](StoredLinks& s) { s.use_counts = {2, 0}; }), HasSubstr("out of order"));
  EXPECT_THAT(damage_from([](StoredLinks& s) { s.use_counts[0] = 2, s.uses.push_back(0); }),
              HasSubstr("links do not add up"));
  EXPECT_THAT(damage_from([](StoredLinks& s) { s.link_sizes = {2, 2}, s.link_items = {0, 0, 1, 0}; }),
              HasSubstr("unused"));
}

TEST(Codec, EveryFlippedBitAndEveryCutIsNoticed) {
  Random random(2);
  const Batch batch = bundled_batch(random, 20);
  for (Bytes bytes : {encode(batch), linked_value(batch, own_links(batch))}) {
    for (size_t size = 2; size < bytes.size(); ++size)
      ASSERT_NE(damage_in([&] { decode(Value(ByteSpan(bytes).first(size))); }), "none") << size;
    for (size_t bit = 0; bit < 8 * bytes.size(); ++bit) {
      bytes[bit / 8] ^= 1 << bit % 8;
      ASSERT_NE(damage_in([&] { decode(Value(bytes)); }), "none") << bit;
      bytes[bit / 8] ^= 1 << bit % 8;
    }
  }
}

// Views of one segment stand in for gigabytes.
TEST(Limits, OneLineOrOneByteTooManyIsRefused) {
  const Bytes bytes = encode(copies_of_a_basket(1, 1));
  const Segment small = Value(bytes).segments()[0];
  Segment many_lines = small;
  many_lines.line_count = max_lines - 1;
  EXPECT_EQ(Value(Vector<Segment>{many_lines, small}).line_count(), 2'000'000'000U);
  EXPECT_EQ(error_of([&] { return Value(Vector<Segment>{many_lines, small, small}); }),
            ErrorKind::size_limit);

  const Bytes megabyte(1'000'000, 0);
  Segment large = small;
  large.bytes = megabyte;
  Vector<Segment> segments(750, large);
  EXPECT_EQ(error_of([&] { return Value(segments); }), ErrorKind::size_limit);
  segments[0].bytes = large.bytes.subspan(1);
  EXPECT_EQ(Value(segments).byte_count(), 750'000'000U);
}

}  // namespace
}  // namespace itemsets::testing
