// Markdown tables, each printed and also written to OUTPUT, with figures judged against their targets.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace itemsets::bench {

std::filesystem::path output_file(const std::string& name);

// Three significant digits, and never an exponent.
std::string figure(double value);
std::string milliseconds(double seconds);

struct Cell {
  Cell(std::string value) : text(std::move(value)) {}
  Cell(const char* value) : text(value) {}
  Cell(int value) : text(std::to_string(value)) {}

  std::string text;
  bool misses_target = false;
};

Cell missed(const std::string& text);
Cell at_least(double target, double value, const std::string& prefix = "");
Cell at_most(double target, double value);

class Table {
 public:
  Table(std::string name, std::string title, std::vector<Cell> columns);

  void add(std::vector<Cell> row);
  void publish(const std::string& method) const;

 private:
  std::string name_;
  std::string title_;
  std::vector<std::vector<Cell>> rows_;
};

// One line for each figure published so far that misses its target.
std::vector<std::string>& missed_targets();

}  // namespace itemsets::bench
