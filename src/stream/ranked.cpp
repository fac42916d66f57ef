#include "stream/ranked.hpp"

#include "pg/datums.hpp"
#include "pg/rows.hpp"
#include "stream/identity.hpp"

namespace itemsets::stream {
namespace {

// The columns of itemsets._ranked, which begins like itemsets.itemset.
enum Column : uint8 { kRank, kItemset, kUtility, kSupport, kPreviousRank = 7 };

std::string_view text_of(Datum text) { return as_text(pg::bytes_of(text)); }

// Writes itemsets as array_out would, but asks it about each item only once. Backend code.
class ItemsetWriter {
 public:
  explicit ItemsetWriter(const Names& names)
      : names_(&names),
        quoted_(static_cast<std::string_view*>(palloc0(names.size() * sizeof(std::string_view)))) {
    fmgr_info(F_ARRAY_OUT, &array_out_);
  }

  Datum write(std::span<const ItemId> items) {
    size_t size = VARHDRSZ + 1;
    for (const ItemId item : items) size += quoted(item).size() + 1;
    auto* result = static_cast<text*>(palloc(size));
    SET_VARSIZE(result, size);
    char* end = VARDATA(result);
    for (const ItemId item : items) {
      *end++ = ',';
      end = std::ranges::copy(quoted_[item], end).out;
    }
    *VARDATA(result) = '{';
    *end = '}';
    return PointerGetDatum(result);
  }

 private:
  std::string_view quoted(ItemId item) {
    if (!quoted_[item].empty()) return quoted_[item];
    Datum name = pg::name_datum(*names_, item);
    if (names_->kind() != NameKind::text) return quoted_[item] = text_of(name);
    const std::string_view alone = OutputFunctionCall(
        &array_out_, PointerGetDatum(construct_array(&name, 1, TEXTOID, -1, false, TYPALIGN_INT)));
    return quoted_[item] = alone.substr(1, alone.size() - 2);
  }

  const Names* names_;
  std::string_view* quoted_;
  FmgrInfo array_out_ = {};
};

// Reads what ItemsetWriter wrote, many times faster than array_in: calls put(byte) for each byte of an item,
// and next() between items.
template <class Put, class Next>
void read_itemset(std::string_view itemset, const Put& put, const Next& next) {
  bool in_quotes = false;
  for (size_t at = 1; at + 1 < itemset.size(); ++at) {
    const char byte = itemset[at];
    if (byte == ',' && !in_quotes) {
      next();
    } else if (byte == '"') {
      in_quotes = !in_quotes;
    } else {
      put(byte == '\\' ? itemset[++at] : byte);
    }
  }
}

// Backend code.
pg::Row columns_of(const Row& ranked) {
  pg::Row row;
  heap_deform_tuple(ranked.tuple, ranked.type, row.values, row.nulls);
  if (row.nulls[kRank] || row.nulls[kItemset] || row.nulls[kUtility] || row.nulls[kSupport])
    ereport(ERROR, errcode(ERRCODE_DATA_CORRUPTED), errmsg("a stream's stored answer is damaged"));
  return row;
}

std::string_view itemset_of(const Listed& listed) { return text_of(listed.itemset); }

}  // namespace

std::span<Listed> listed_in(ArrayType* list) {
  auto* listed = static_cast<Listed*>(palloc(element_count(list) * sizeof(Listed)));
  size_t count = 0;
  for_each_element(list, [&](const Row& element) {
    const pg::Row row = columns_of(element);
    listed[count++] = {row.values[kRank], row.values[kItemset], row.values[kUtility], row.values[kSupport]};
  });
  return {listed, count};
}

Datum ranked_array(const Answer& answer, std::optional<EventThreshold> threshold) {
  const pg::ItemsetColumns columns(answer);
  return pg::call([&] {
    RowArray list("_ranked", answer.itemsets.size());
    ItemsetWriter writer(answer.item_names);
    for (size_t index = 0; index < answer.itemsets.size(); ++index) {
      const std::span<const ItemId> items = answer.itemsets[index].items;
      pg::Row row;
      columns.fill(index, row);
      pfree(DatumGetPointer(std::exchange(row.values[kItemset], writer.write(items))));
      row.add(0, true)
          .add(Int32GetDatum(static_cast<int32>(items.size())))
          .add(Float8GetDatum(threshold ? threshold->support : 0), !threshold)
          .add(BoolGetDatum(threshold && threshold->exact), !threshold);
      list.add(row.values, row.nulls);
      pfree(DatumGetPointer(row.values[kItemset]));
    }
    return list.datum();
  });
}

std::vector<std::string> items_of(Datum itemset) {
  std::vector<std::string> items(1);
  read_itemset(
      pg::call([&] { return pg::to_utf8(text_of(itemset)); }), [&](char byte) { items.back() += byte; },
      [&] { items.emplace_back(); });
  return items;
}

// (list, the list of one batch earlier or NULL) -> the first, with its previous_rank filled in.
SQL_FUNCTION(itemsets_with_previous) {
  require_engine(fcinfo);
  if (PG_ARGISNULL(0)) PG_RETURN_NULL();
  ArrayType* list = PG_GETARG_ARRAYTYPE_P(0);
  const auto previous = PG_ARGISNULL(1) ? std::span<Listed>() : listed_in(PG_GETARG_ARRAYTYPE_P(1));
  std::ranges::sort(previous, [](const Listed& left, const Listed& right) {
    CHECK_FOR_INTERRUPTS();
    return itemset_of(left) < itemset_of(right);
  });
  RowArray result("_ranked", element_count(list));
  for_each_element(list, [&](const Row& element) {
    pg::Row row = columns_of(element);
    const std::string_view itemset = text_of(row.values[kItemset]);
    const auto found = std::ranges::lower_bound(previous, itemset, {}, itemset_of);
    row.nulls[kPreviousRank] = found == previous.end() || itemset_of(*found) != itemset;
    if (!row.nulls[kPreviousRank]) row.values[kPreviousRank] = found->rank;
    result.add(row.values, row.nulls);
  });
  return result.datum();
}

// '{tea,jam}' -> 'tea + jam'
SQL_FUNCTION(itemsets_plain_label) {
  constexpr std::string_view kJoint = " + ";
  const std::string_view itemset = text_of(PG_GETARG_DATUM(0));
  if (!itemset.starts_with('{') || !itemset.ends_with('}'))
    ereport(ERROR, errcode(ERRCODE_INVALID_TEXT_REPRESENTATION), errmsg("an itemset must be in braces"));
  auto* label = static_cast<text*>(palloc(VARHDRSZ + itemset.size() * kJoint.size()));
  char* end = VARDATA(label);
  read_itemset(
      itemset, [&](char byte) { *end++ = byte; }, [&] { end = std::ranges::copy(kJoint, end).out; });
  SET_VARSIZE(label, VARHDRSZ + (end - VARDATA(label)));
  PG_RETURN_TEXT_P(label);
}

}  // namespace itemsets::stream
