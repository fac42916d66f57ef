// A stream's lines, by queries on its view of them. All of it runs inside guard(), as_owner() and
// in_savepoint().
#pragma once

#include "stream/source/calendar.hpp"
#include "stream/source/changes.hpp"
#include "stream/source/statement.hpp"

namespace itemsets::stream {

class TableSource final : public Source {
 public:
  TableSource(const Stream& stream, const SourceState& state, TimestampTz clock);

  // Returns the keys that read() will keep to, when it is asked for only those.
  std::optional<Names> find_changes();
  bool has_groups() const { return lines_.group_key != nullptr; }
  // Why the lines that it has read may change while the rows do not, or nullptr.
  const char* hidden_input() const { return inputs_.found; }

  // Of lines with a NULL order_by, and lines in the window with a NULL basket, item or utility.
  int64_t count_skipped(const std::optional<Range>& window) const;
  int64_t count_from(const std::string& low) const;
  // For other queries on the lines. The second gives what follows FROM, up to the end of a WHERE.
  Statement new_statement() const { return Statement(search_path_, &inputs_); }
  std::string lines_within(const Range& range, Statement& statement) const;
  const std::string& basket_key() const { return key_; }

  bool precedes(const std::string& left, const std::string& right) const override;
  Bound first_value(const Range& range) const override;
  std::vector<std::string> last_values(const Range& range, size_t count) const override;
  void count_baskets(const Range& range,
                     const std::function<void(const std::string&, uint64_t)>& visit) const override;
  void read(std::span<const Bound> bounds, std::span<const size_t> places, bool only_changed,
            const VisitBatch& visit) const override;
  Bound not_yet() const override;
  Instant instant_of(const std::string& value) const override;
  int64_t batch_of(const std::string& value) const override;
  int64_t batch_of_clock() const override;
  std::string start_of(int64_t batch) const override;

 private:
  Datum value_of(const std::string& text) const;
  std::string text_of(Datum value) const;
  std::string within(const Range& range, Statement& statement) const;
  // The lines of some batches, and the place of a line's batch less that of the first.
  struct Selection {
    std::string lines;
    std::string place;
  };
  Selection select(std::span<const Bound> bounds, std::span<const size_t> places, Statement& statement) const;
  enum class Load : uint8_t { changed_baskets, if_tables_are_small, whole, in_pieces };
  bool collect(std::span<const Bound> bounds, std::span<const size_t> places, Load load,
               const VisitBatch& visit) const;
  std::string among_changed(Statement& statement) const;
  std::vector<std::string> values_from(const Statement& statement, const std::string& sql) const;
  std::vector<std::string> query_last_values(const Range& range, size_t count) const;
  int64_t count(const Statement& statement, const std::string& from) const;

  const Stream& stream_;
  SourceState state_;
  TimestampTz clock_;
  mutable HiddenInputs inputs_;
  Lines lines_;
  Oid order_type_;
  const char* view_;
  const char* search_path_ = nullptr;
  std::string parts_;  // of the basket key
  std::string key_;
  std::optional<Calendar> calendar_;
  std::vector<Changes::KeyPart> changed_;
};

}  // namespace itemsets::stream
