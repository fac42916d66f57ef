// Other programs, and the files that they read.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

namespace itemsets::bench {

struct ProgramRun {
  double seconds;
  std::string output;
  std::string errors;
};

// Throws if the program fails.
ProgramRun run_program(const std::vector<std::string>& command);

// Nothing, if it had to be stopped.
std::optional<ProgramRun> run_program_within(double seconds, const std::vector<std::string>& command);

// The number that follows `label` in a program's output.
double number_after(const std::string& label, const std::string& text);

// A path that is removed with the server.
std::filesystem::path scratch_file(const std::string& name);

std::string read_file(const std::filesystem::path& path);
std::filesystem::path write_file(const std::filesystem::path& path, const std::string& text);

}  // namespace itemsets::bench
