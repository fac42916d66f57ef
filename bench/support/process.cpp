#include "bench/support/process.hpp"

#include <fcntl.h>
#include <poll.h>
#include <spawn.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <fstream>
#include <sstream>
#include <stdexcept>
#include <system_error>

#include "bench/support/settings.hpp"
#include "bench/support/timing.hpp"

namespace itemsets::bench {
namespace {

pid_t spawn(std::vector<std::string> command) {
  std::vector<char*> arguments;
  arguments.reserve(command.size() + 1);
  for (std::string& word : command) arguments.push_back(word.data());
  arguments.push_back(nullptr);

  posix_spawn_file_actions_t files;
  posix_spawn_file_actions_init(&files);
  constexpr int open_flags = O_WRONLY | O_CREAT | O_TRUNC;
  posix_spawn_file_actions_addopen(&files, STDOUT_FILENO, scratch_file("output").c_str(), open_flags, 0600);
  posix_spawn_file_actions_addopen(&files, STDERR_FILENO, scratch_file("errors").c_str(), open_flags, 0600);
  pid_t child = 0;
  const int error = posix_spawnp(&child, arguments[0], &files, nullptr, arguments.data(), environ);
  posix_spawn_file_actions_destroy(&files);
  if (error != 0) throw std::system_error(error, std::generic_category(), command[0]);
  return child;
}

bool ends_within(double seconds, pid_t child) {
  pollfd ending{.fd = static_cast<int>(syscall(SYS_pidfd_open, child, 0)), .events = POLLIN, .revents = 0};
  if (ending.fd < 0) throw std::system_error(errno, std::generic_category(), "pidfd_open");
  const bool ended = poll(&ending, 1, static_cast<int>(seconds * 1000)) > 0;
  close(ending.fd);
  return ended;
}

}  // namespace

std::optional<ProgramRun> run_program_within(double seconds, const std::vector<std::string>& command) {
  bool ended = false;
  int status = 0;
  const double elapsed = seconds_of([&] {
    const pid_t child = spawn(command);
    ended = ends_within(seconds, child);
    if (!ended) kill(child, SIGKILL);
    waitpid(child, &status, 0);
  });
  if (!ended) return std::nullopt;
  ProgramRun run{elapsed, read_file(scratch_file("output")), read_file(scratch_file("errors"))};
  if (status != 0) throw std::runtime_error(command[0] + " failed: " + run.errors);
  return run;
}

ProgramRun run_program(const std::vector<std::string>& command) {
  constexpr double one_hour = 3600;
  return run_program_within(one_hour, command).value();
}

double number_after(const std::string& label, const std::string& text) {
  const std::size_t at = text.find(label);
  if (at == std::string::npos) throw std::runtime_error("no \"" + label + "\" in: " + text);
  return std::stod(text.substr(at + label.size()));
}

std::filesystem::path scratch_file(const std::string& name) {
  return std::filesystem::path(setting("SANDBOX")) / name;
}

std::string read_file(const std::filesystem::path& path) {
  const std::ifstream file(path);
  if (!file) throw std::runtime_error("cannot read " + path.string());
  std::ostringstream text;
  text << file.rdbuf();
  return text.str();
}

std::filesystem::path write_file(const std::filesystem::path& path, const std::string& text) {
  std::ofstream file(path);
  if (!(file << text).flush()) throw std::runtime_error("cannot write " + path.string());
  return path;
}

}  // namespace itemsets::bench
