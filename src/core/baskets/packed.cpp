#include "core/baskets/packed.hpp"

#include <zstd.h>
#include <zstd_errors.h>

#include <array>
#include <memory>

#include "core/runtime/threads.hpp"

namespace itemsets {
namespace {

// A column is cut into pieces of this many numbers or bytes, so that no call of zstd delays a cancel.
constexpr size_t piece_size = size_t{1} << 18;
// The fastest level that still codes entropy, which is where these columns gain.
constexpr int zstd_level = 1;
// Below this a frame's own header outweighs what it can save.
constexpr size_t least_compressible = 16;

// A number is a head byte and a tail. Heads are skewed and tails are not, so each have their own block.
constexpr unsigned first_short_head = 128;
constexpr unsigned first_long_head = 248;
constexpr uint64_t least_long_number = first_short_head + (first_long_head - first_short_head) * 256;

struct Head {
  uint64_t tail_mask;
  uint32_t base;
  uint32_t tail_bytes;
};

constexpr std::array<Head, 256> head_meanings = [] {
  std::array<Head, 256> heads{};
  for (unsigned head = 0; head < first_short_head; ++head) heads[head] = {0, head, 0};
  for (unsigned head = first_short_head; head < first_long_head; ++head)
    heads[head] = {UINT8_MAX, first_short_head + (head - first_short_head) * 256, 1};
  for (unsigned bytes = 1; bytes <= 8; ++bytes)
    heads[first_long_head + bytes - 1] = {UINT64_MAX >> (64 - 8 * bytes), 0, bytes};
  return heads;
}();

uint8_t head_of(uint64_t number) {
  if (number < first_short_head) return number;
  if (number < least_long_number) return first_short_head + (number - first_short_head) / 256;
  return first_long_head + (std::bit_width(number) - 1) / 8;
}

// Making a context asks the processor for its features, which in a virtual machine takes longer than a small
// block does. So each thread keeps one of each kind.
template <auto create, auto destroy>
auto* thread_context() {
  using Context = std::remove_pointer_t<decltype(create())>;
  thread_local std::unique_ptr<Context, decltype(destroy)> context(nullptr, destroy);
  if (!context) context.reset(create());
  if (!context) throw std::bad_alloc();
  return context.get();
}

void write_block(ByteSpan raw, Writer& out) {
  if (raw.empty()) return;
  checkpoint();
  Bytes frame(ZSTD_compressBound(raw.size()));
  ByteSpan stored = raw;
  if (raw.size() >= least_compressible) {
    const size_t size = ZSTD_compressCCtx(thread_context<ZSTD_createCCtx, ZSTD_freeCCtx>(), frame.data(),
                                          frame.size(), raw.data(), raw.size(), zstd_level);
    // With room for the worst case, only an allocation can fail.
    if (ZSTD_isError(size) != 0) throw std::bad_alloc();
    if (size < raw.size()) stored = {frame.data(), size};
  }
  out.varint(stored.size());
  out.bytes(stored.data(), stored.size());
}

// zstd would also take skippable frames and those of its old formats.
bool is_one_frame(ByteSpan bytes) {
  constexpr uint32_t magic = ZSTD_MAGICNUMBER;
  return bytes.size() > sizeof magic && std::memcmp(bytes.data(), &magic, sizeof magic) == 0 &&
         ZSTD_findFrameCompressedSize(bytes.data(), bytes.size()) == bytes.size();
}

void read_block(Reader& in, std::span<uint8_t> raw) {
  if (raw.empty()) return;
  checkpoint();
  const ByteSpan stored = in.bytes(in.varint());
  if (stored.size() == raw.size()) {
    std::ranges::copy(stored, raw.begin());
    return;
  }
  require_intact(is_one_frame(stored), "a block is not a zstd frame");
  const size_t size = ZSTD_decompressDCtx(thread_context<ZSTD_createDCtx, ZSTD_freeDCtx>(), raw.data(),
                                          raw.size(), stored.data(), stored.size());
  if (ZSTD_getErrorCode(size) == ZSTD_error_memory_allocation) throw std::bad_alloc();
  require_intact(size == raw.size(), "a block cannot be decompressed");
}

template <class T, class Use>
void for_each_piece(std::span<T> column, const Use& use) {
  for (size_t at = 0; at < column.size(); at += piece_size)
    use(column.subspan(at, std::min(piece_size, column.size() - at)));
}

template <class T>
void write_piece(std::span<const T> numbers, Writer& out) {
  Bytes heads(numbers.size());
  Bytes tails;
  if (std::ranges::max(numbers) <= UINT8_MAX) {
    std::ranges::copy(numbers, heads.begin());
  } else {
    tails.resize(numbers.size() * sizeof(uint64_t));
    uint8_t* tail = tails.data();
    for (size_t index = 0; index < numbers.size(); ++index) {
      heads[index] = head_of(numbers[index]);
      const Head& head = head_meanings[heads[index]];
      const uint64_t rest = numbers[index] - head.base;
      std::memcpy(tail, &rest, sizeof rest);
      tail += head.tail_bytes;
    }
    tails.resize(tail - tails.data());
  }
  out.varint(tails.size());
  write_block(heads, out);
  write_block(tails, out);
}

template <class T>
void read_piece(Reader& in, std::span<T> numbers) {
  // Room for the longest tails, so that the loop needs no test.
  Bytes tails(numbers.size() * sizeof(uint64_t));
  const uint64_t tail_bytes = in.varint_up_to(tails.size());
  Bytes heads(numbers.size());
  read_block(in, heads);
  read_block(in, {tails.data(), tail_bytes});
  if (tail_bytes == 0) {
    std::ranges::copy(heads, numbers.begin());
    return;
  }
  const uint8_t* tail = tails.data();
  T* number = numbers.data();
  for (const uint8_t code : heads) {
    const Head& head = head_meanings[code];
    uint64_t rest = 0;
    std::memcpy(&rest, tail, sizeof rest);
    tail += head.tail_bytes;
    *number++ = static_cast<T>(head.base + (rest & head.tail_mask));
  }
  require_intact(tail == tails.data() + tail_bytes, "a column's heads and tails do not match");
}

void pack_texts(const Names& names, Writer& out) {
  Vector<uint32_t> lengths(names.size());
  Vector<uint32_t> shared(names.size());
  Bytes endings;
  std::string_view previous;
  for (size_t index = 0; index < names.size(); ++index) {
    checkpoint(index);
    const std::string_view text = names[index].text;
    lengths[index] = text.size();
    shared[index] = std::ranges::mismatch(text, previous).in1 - text.begin();
    Writer(endings).bytes(text.data() + shared[index], text.size() - shared[index]);
    previous = text;
  }
  pack_numbers(lengths, out);
  pack_numbers(shared, out);
  pack_bytes(endings, out);
}

Names unpack_texts(Reader& in, NameKind kind, size_t count, size_t max_text_bytes) {
  const auto lengths = unpack_numbers<uint32_t>(in, count);
  const auto shared = unpack_numbers<uint32_t>(in, count);
  size_t text_bytes = 0;
  size_t ending_bytes = 0;
  for (size_t index = 0; index < count; ++index) {
    checkpoint(index);
    require_intact(shared[index] <= std::min(lengths[index], index == 0 ? 0 : lengths[index - 1]),
                   "a name shares too much with the one before");
    text_bytes += lengths[index];
    ending_bytes += lengths[index] - shared[index];
  }
  require_intact(text_bytes <= max_text_bytes, "its names are too long for its size");
  const Bytes endings = unpack_bytes(in, ending_bytes);

  Bytes texts(text_bytes);
  const uint8_t* ending = endings.data();
  uint8_t* previous = texts.data();
  uint8_t* end = texts.data();
  for (size_t index = 0; index < count; ++index) {
    checkpoint(index);
    const size_t own = lengths[index] - shared[index];
    const uint8_t* source = std::exchange(previous, end);
    end = std::copy_n(ending, own, std::copy_n(source, shared[index], end));
    ending += own;
  }
  return names_from_texts(kind, lengths, as_text(texts));
}

}  // namespace

template <class T>
void pack_numbers(const Vector<T>& numbers, Writer& out) {
  for_each_piece(std::span(numbers), [&](std::span<const T> piece) { write_piece(piece, out); });
}

template <class T>
Vector<T> unpack_numbers(Reader& in, size_t count) {
  Vector<T> numbers(count);
  for_each_piece(std::span(numbers), [&](std::span<T> piece) { read_piece(in, piece); });
  return numbers;
}

template void pack_numbers(const Vector<uint32_t>&, Writer&);
template void pack_numbers(const Vector<uint64_t>&, Writer&);
template Vector<uint32_t> unpack_numbers(Reader&, size_t);
template Vector<uint64_t> unpack_numbers(Reader&, size_t);

void pack_bytes(ByteSpan bytes, Writer& out) {
  for_each_piece(bytes, [&](ByteSpan piece) { write_block(piece, out); });
}

Bytes unpack_bytes(Reader& in, size_t count) {
  Bytes bytes(count);
  for_each_piece(std::span(bytes), [&](std::span<uint8_t> piece) { read_block(in, piece); });
  return bytes;
}

void pack_names(const Names& names, Writer& out) {
  if (names.kind() != NameKind::integer) return pack_texts(names, out);
  out.signed_varint(names[0].order);
  pack_numbers(gaps_between(names), out);
}

Names unpack_names(Reader& in, NameKind kind, size_t count, size_t max_text_bytes) {
  if (kind != NameKind::integer) return unpack_texts(in, kind, count, max_text_bytes);
  const int64_t first = in.signed_varint();
  return names_from_gaps(first, unpack_numbers<uint64_t>(in, count - 1));
}

}  // namespace itemsets
