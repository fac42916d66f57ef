// The benchmark's driver. bench/run starts it beside a throwaway server.
#include <algorithm>
#include <array>
#include <cstdio>
#include <exception>
#include <print>
#include <string_view>
#include <thread>
#include <vector>

#include "bench/sections/sections.hpp"
#include "bench/support/database.hpp"
#include "bench/support/process.hpp"
#include "bench/support/report.hpp"
#include "bench/support/timing.hpp"

namespace itemsets::bench {
namespace {

struct Section {
  std::string_view name;
  std::string_view group;
  void (*run)();
};

// The group "slow" runs only when asked for.
constexpr std::array all_sections{
    Section{"stored", "top-k", mine_stored_batches},
    Section{"refim", "top-k", race_refim},
    Section{"weeks", "top-k", mine_weeks},
    Section{"lines", "top-k", mine_lines},
    Section{"collect", "top-k", collect_lines},
    Section{"groups", "top-k", mine_small_groups},
    Section{"slides", "top-k", slide_top_k},
    Section{"cliffs", "top-k", look_for_cliffs},
    Section{"passes", "top-k", mine_in_passes},
    Section{"cancel", "top-k", cancel_calls},
    Section{"bundle-judge", "answers", judge_bundles},
    Section{"bundle-speed", "answers", time_bundles},
    Section{"cart-judge", "answers", judge_recommendations},
    Section{"rule-speed", "answers", time_rules_and_partners},
    Section{"functions", "answers", time_every_function},
    Section{"counting", "closed", count_closed_itemsets},
    Section{"long-baskets", "closed", time_hard_closed_questions},
    Section{"estimates", "closed", estimate_closed_itemsets},
    Section{"maintenance", "closed", slide_support_stats},
    Section{"compression", "closed", compress_values},
    Section{"savings", "closed", save_bytes_by_window_size},
    Section{"writes", "streams", write_under_a_stream},
    Section{"reads", "streams", read_a_stream},
    Section{"refresh", "streams", refresh_a_stream},
    Section{"history", "streams", refresh_over_history},
    Section{"shop", "streams", trade_in_a_busy_shop},
    Section{"suggestions", "streams", suggest_from_a_stream},
    Section{"peers", "slow", run_slow_peers},
    Section{"paper", "slow", repeat_paper_experiments},
    Section{"bundle-passes", "slow", find_bundles_in_passes},
    Section{"partner-passes", "slow", find_partners_in_passes},
    Section{"billion", "slow", mine_a_billion_lines},
    Section{"scale", "slow", mine_ten_times_the_data},
};

bool answers_to(const Section& section, std::string_view word) {
  return word == section.name || word == section.group || word == "all" ||
         (word == "default" && section.group != "slow");
}

void describe_machine() {
  const std::string processors = read_file("/proc/cpuinfo");
  const std::size_t model = processors.find(": ", processors.find("model name"));
  const std::string processor = model == std::string::npos
                                    ? ""
                                    : processors.substr(model + 1, processors.find('\n', model) - model - 1);
  std::println("{} cores{}; PostgreSQL {}.{}\n", std::thread::hardware_concurrency(), processor,
               database().execute("SHOW server_version").text(),
               is_trial() ? " A trial on small inputs: the figures mean nothing." : "");
}

bool succeeds(const Section& section) {
  try {
    std::println(stderr, "({}: {:.0f} s)\n", section.name, seconds_of(section.run));
    return true;
  } catch (const std::exception& error) {
    std::println("FAILED {}: {}\n", section.name, error.what());
    return false;
  }
}

int run_sections(std::vector<std::string_view> words) {
  if (words.empty()) words.emplace_back("default");
  for (const std::string_view word : words) {
    if (std::ranges::any_of(all_sections, [&](auto& s) { return answers_to(s, word); })) continue;
    std::println(stderr, R"({} is not "all", "default", or one of these sections and groups:)", word);
    for (const Section& section : all_sections)
      std::println(stderr, "  {:12} {}", section.name, section.group);
    return 2;
  }

  describe_machine();
  int failures = 0;
  for (const Section& section : all_sections) {
    const bool wanted = std::ranges::any_of(words, [&](auto w) { return answers_to(section, w); });
    if (wanted && !succeeds(section)) ++failures;
  }
  for (const std::string& line : missed_targets()) std::println("- missed: {}", line);
  std::println("{} targets missed, {} sections failed", missed_targets().size(), failures);
  return failures == 0 ? 0 : 1;
}

}  // namespace
}  // namespace itemsets::bench

int main(int argc, char** argv) {
  std::setvbuf(stdout, nullptr, _IOLBF, 0);
  return itemsets::bench::run_sections({argv + 1, argv + argc});
}
