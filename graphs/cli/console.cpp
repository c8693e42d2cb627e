#include "graphs/cli/console.h"

#include <spdlog/logger.h>
#include <spdlog/sinks/stdout_sinks.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <utility>

#include "engine/json/strings.h"

namespace distributary {
namespace {

bool stderr_is_terminal() {
  const char* terminal = secure_getenv("TERM");
  return isatty(STDERR_FILENO) == 1 && (terminal == nullptr || std::string_view(terminal) != "dumb");
}

std::string abbreviated(double count, std::string_view unit) {
  const char* prefix = "";
  for (const char* larger : {"k", "M", "G", "T"}) {
    if (count < 1000) break;
    count /= 1000;
    prefix = larger;
  }
  return fmt::format("{:.{}f} {}{}{}", count, *prefix == 0 ? 0 : 1, prefix, *prefix == 0 || unit == "B" ? "" : " ",
                     unit);
}

std::string clock_time(double seconds) {
  const auto whole = static_cast<uint64_t>(seconds);
  return whole < 3600 ? fmt::format("{}:{:02}", whole / 60, whole % 60)
                      : fmt::format("{}:{:02}:{:02}", whole / 3600, whole / 60 % 60, whole % 60);
}

// The logger would end the line.
void redraw_line(const std::string& text) { std::ignore = std::fputs(("\r" + text + "\x1b[K").c_str(), stderr); }

}  // namespace

Console::Console()
    : log_(std::make_shared<spdlog::logger>("distributary", std::make_shared<spdlog::sinks::stderr_sink_mt>())),
      on_terminal_(stderr_is_terminal()) {
  log_->set_pattern("%v");
}

void Console::say(const std::string& text) { log_->info(text); }

void Console::warn(const Problem& problem) {
  clear_progress();
  log_->warn(problem.render("warning"));
}

void Console::report(const Error& error) {
  clear_progress();
  log_->error(std::string_view(error.what()));
}

void Console::show_progress(const Summary& summary) {
  constexpr std::chrono::milliseconds interval(200);
  if (!on_terminal_ || Clock::now() - last_progress_ < interval) return;
  last_progress_ = Clock::now();
  const double seconds = elapsed_seconds();
  const auto done = static_cast<double>(summary.input_bytes);
  const auto total = static_cast<double>(summary.total_input_bytes.value_or(0));
  std::string line = abbreviated(done, "B");
  if (total > 0) line += fmt::format(" of {} ({:.0f}%)", abbreviated(total, "B"), 100 * done / total);
  line += fmt::format(", {}", abbreviated(static_cast<double>(summary.read()) / seconds, "records/s"));
  if (total >= done && done > 0) line += fmt::format(", {} left", clock_time(seconds * (total - done) / done));
  redraw_line(line);
  progress_shown_ = true;
}

void Console::clear_progress() {
  if (std::exchange(progress_shown_, false)) redraw_line("");
}

void Console::show_profile(const std::vector<Profiler::Share>& shares) {
  double total = 0;
  for (const Profiler::Share& share : shares) total += share.seconds;
  log_->info("{:>9} {:>7} {:>7}  {}", "seconds", "share", "serial", "activity");
  for (const auto& [activity, seconds, serial_seconds] : shares) {
    log_->info("{:9.3f} {:6.1f}% {:6.1f}%  {}", seconds, 100 * seconds / total, 100 * serial_seconds / total, activity);
  }
}

void Console::show_result(const Summary& summary) {
  if (!on_terminal_) return;
  clear_progress();
  constexpr size_t most_rows = 20;
  std::vector<Summary::StreamCount> streams = summary.streams;
  if (streams.size() > most_rows) std::ranges::stable_sort(streams, std::greater(), &Summary::StreamCount::records);
  streams.resize(std::min(streams.size(), most_rows));
  log_->info("{:>12}  {}", "records", "stream");
  for (const auto& [name, records] : streams) log_->info("{:>12}  {}", records, printable(name));
  if (summary.streams.size() > most_rows)
    log_->info("{:>12}  and {} smaller streams", "", summary.streams.size() - most_rows);
  std::string unwritten;
  if (summary.superseded != 0) unwritten += fmt::format(", {} superseded", summary.superseded);
  if (summary.already_loaded != 0) unwritten += fmt::format(", {} already loaded", summary.already_loaded);
  log_->info("{} read, {} written, {} filtered, {} rejected{}; {} in {:.2f} s", summary.read(), summary.written,
             summary.filtered, summary.rejected, unwritten, abbreviated(static_cast<double>(summary.input_bytes), "B"),
             elapsed_seconds());
}

}  // namespace distributary
