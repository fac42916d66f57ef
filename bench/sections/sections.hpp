// Each section prints one or more tables, and throws if an answer is wrong.
#pragma once

namespace itemsets::bench {

void mine_stored_batches();
void race_refim();
void mine_weeks();
void mine_lines();
void run_slow_peers();
void mine_ten_times_the_data();

void mine_in_passes();
void find_bundles_in_passes();
void find_partners_in_passes();
void mine_a_billion_lines();

void collect_lines();
void mine_small_groups();

void slide_top_k();
void slide_support_stats();

void look_for_cliffs();
void cancel_calls();

void judge_bundles();
void time_bundles();
void judge_recommendations();
void time_rules_and_partners();
void time_every_function();

void count_closed_itemsets();
void time_hard_closed_questions();
void estimate_closed_itemsets();

void compress_values();
void save_bytes_by_window_size();

void repeat_paper_experiments();

void write_under_a_stream();
void read_a_stream();
void refresh_a_stream();
void refresh_over_history();
void trade_in_a_busy_shop();
void suggest_from_a_stream();

}  // namespace itemsets::bench
