#include "bench/support/report.hpp"

#include <algorithm>
#include <cmath>
#include <format>
#include <print>
#include <utility>

#include "bench/support/process.hpp"
#include "bench/support/settings.hpp"

namespace itemsets::bench {
namespace {

Cell judged(const std::string& text, bool met, double target) {
  return met ? text : missed(std::format("{} (target {})", text, target));
}

}  // namespace

std::filesystem::path output_file(const std::string& name) {
  const std::filesystem::path directory = setting("OUTPUT", "build/results");
  std::filesystem::create_directories(directory);
  return directory / name;
}

std::string figure(double value) {
  if (value == 0 || !std::isfinite(value)) return std::format("{}", value);
  const int decimals = std::max(0, 2 - static_cast<int>(std::floor(std::log10(std::abs(value)))));
  return std::format("{:.{}f}", value, decimals);
}

std::string milliseconds(double seconds) { return figure(seconds * 1000); }

Cell missed(const std::string& text) {
  Cell cell(text);
  cell.misses_target = true;
  return cell;
}

Cell at_least(double target, double value, const std::string& prefix) {
  return judged(prefix + figure(value), value >= target, target);
}

Cell at_most(double target, double value) { return judged(figure(value), value <= target, target); }

Table::Table(std::string name, std::string title, std::vector<Cell> columns)
    : name_(std::move(name)), title_(std::move(title)), rows_{std::move(columns)} {}

void Table::add(std::vector<Cell> row) {
  row.resize(rows_[0].size(), "");
  rows_.push_back(std::move(row));
}

void Table::publish(const std::string& method) const {
  const std::vector<Cell>& header = rows_[0];
  std::vector<std::size_t> widths(header.size(), 3);
  for (const auto& row : rows_) {
    for (std::size_t column = 0; column < row.size(); ++column) {
      widths[column] = std::max(widths[column], row[column].text.size());
      if (!row[column].misses_target) continue;
      missed_targets().push_back(
          std::format("{}, {}, {}: {}", name_, row[0].text, header[column].text, row[column].text));
    }
  }

  std::string text = std::format("### {}\n\n", title_);
  for (const auto& row : rows_) {
    text += std::format("| {:<{}} |", row[0].text, widths[0]);
    for (std::size_t column = 1; column < row.size(); ++column) {
      text += std::format(" {:>{}} |", row[column].text, widths[column]);
    }
    if (&row == &header) {
      text += std::format("\n|{:-<{}}|", "", widths[0] + 2);
      for (std::size_t column = 1; column < row.size(); ++column) {
        text += std::format("{:->{}}|", ":", widths[column] + 2);
      }
    }
    text += '\n';
  }
  text += std::format("\n{}\n\n", method);
  write_file(output_file(name_ + ".md"), text);
  std::print("{}", text);
}

std::vector<std::string>& missed_targets() {
  static std::vector<std::string> lines;
  return lines;
}

}  // namespace itemsets::bench
