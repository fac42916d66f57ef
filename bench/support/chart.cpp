#include "bench/support/chart.hpp"

#include <algorithm>
#include <format>

#include "bench/support/process.hpp"
#include "bench/support/report.hpp"

namespace itemsets::bench {

void draw_chart(const std::string& name, const Axes& axes, const std::vector<Panel>& panels) {
  const std::size_t columns = std::min<std::size_t>(panels.size(), 3);
  const std::size_t rows = (panels.size() + columns - 1) / columns;
  std::string script = std::format(
      "set terminal svg size {},{} font 'sans-serif,12' noenhanced background 'white'\n"
      "set output '{}'\n"
      "set xlabel '{}'; set ylabel '{}'; set logscale {}\n"
      "set key below horizontal samplen 1 width -1 font ',10'; set border 3; set tics nomirror; set grid "
      "ytics\n"
      "set multiplot layout {},{}\n",
      380 * columns, 330 * rows, output_file(name + ".svg").string(), axes.x_label, axes.y_label,
      axes.logarithmic, rows, columns);
  for (const Panel& panel : panels) {
    std::string plots;
    std::string data;
    int marker = 3;
    for (const Series& series : panel.series) {
      marker += 2;  // the odd ones are filled
      plots += std::format("{} '-' title '{}' with linespoints linewidth 2 pointtype {} pointsize 0.6",
                           plots.empty() ? "plot" : ",", series.name, marker);
      for (const auto& [x, y] : series.points) data += std::format("{} {}\n", x, y);
      data += "e\n";
    }
    script += std::format("set title '{}'\n{}\n{}", panel.title, plots, data);
  }
  run_program({"gnuplot", write_file(scratch_file("chart.gnuplot"), script + "unset multiplot\n")});
}

}  // namespace itemsets::bench
