// Line charts side by side in one SVG file, drawn by gnuplot.
#pragma once

#include <string>
#include <utility>
#include <vector>

namespace itemsets::bench {

struct Series {
  std::string name;
  std::vector<std::pair<double, double>> points;
};

struct Panel {
  std::string title;
  std::vector<Series> series;
};

struct Axes {
  std::string x_label;
  std::string y_label;
  std::string logarithmic;  // "x", "y" or "xy"
};

void draw_chart(const std::string& name, const Axes& axes, const std::vector<Panel>& panels);

}  // namespace itemsets::bench
