#include <unistd.h>

#include <exception>
#include <memory>
#include <new>
#include <optional>
#include <string>

#include "distributary/pipeline.h"
#include "engine/io/output_file.h"
#include "graphs/cli/arguments.h"
#include "graphs/cli/console.h"
#include "graphs/cli/signals.h"
#include "graphs/discover.h"
#include "graphs/status.h"

namespace distributary {
namespace {

enum ExitStatus : uint8_t { done = 0, bad_data = 1, bad_configuration = 2, bug = 70, after_signal = 128 };

void print(const std::string& text) { OutputFile("-").file().write(text); }

void connect(RunControls& controls, Console& console) {
  controls.cancelled = &catch_signals();
  controls.warn = [&](const Problem& problem) { console.warn(problem); };
  controls.progress = [&](const Summary& summary) { console.show_progress(summary); };
}

void default_to_stdin(RunRequest& request, Console& console) {
  if (!request.inputs.empty()) return;
  request.inputs = {"-"};
  if (isatty(STDIN_FILENO) == 1) console.say("No input was named, so reading the terminal. Ctrl-D ends it.");
}

void print_catalog(RunRequest& request, InputFormat format, Console& console) {
  connect(request.controls, console);
  default_to_stdin(request, console);
  const Json catalog = discover(request.inputs, format, request.controls);
  console.clear_progress();
  print(catalog.pretty());
}

void execute(Arguments arguments, Console& console) {
  if (arguments.command == Arguments::Command::print) return print(arguments.text);
  if (arguments.command == Arguments::Command::discover)
    return print_catalog(arguments.request, arguments.format, console);
  if (arguments.command == Arguments::Command::export_tables) {
    make_failed_writes_errors();
    return run_export(arguments.export_request, {[](const Json& line) { print(line.dump() + '\n'); },
                                                 [&](const Problem& problem) { console.warn(problem); }});
  }
  const Pipeline pipeline =
      arguments.configs.empty() ? Pipeline::load(arguments.pipeline) : Pipeline::mapper(arguments.configs);
  if (arguments.command == Arguments::Command::validate) return console.say(arguments.pipeline + " is valid");

  RunRequest& request = arguments.request;
  if (arguments.command == Arguments::Command::status) {
    const Json status = status_of(pipeline, request);
    return print(arguments.prints_json ? status.pretty() : status_as_text(status));
  }
  connect(request.controls, console);
  if (arguments.command == Arguments::Command::explain) {
    const std::string explanation = pipeline.explain(request);
    console.clear_progress();
    return print(explanation);
  }
  default_to_stdin(request, console);
  request.output.stdout_by_default = true;
  request.output.on_state = [out = std::shared_ptr<OutputFile>()](std::string_view value) mutable {
    if (!out) out = std::make_shared<OutputFile>("-");
    out->file().write(std::string(value) + '\n');
  };
  std::optional<Profiler> profiler;
  const Activity task(arguments.profiles ? &profiler.emplace() : nullptr, "start and finish", Activity::Pace::serial);
  console.show_result(pipeline.run(request));
  if (profiler) console.show_profile(profiler->shares());
}

int run_command(int count, const char* const* words) {
  Console console;
  try {
    execute(parse_arguments(count, words), console);
    return done;
  } catch (const Error& error) {
    console.report(error);
    if (caught_signal() != 0) return after_signal + caught_signal();
    return error.blame() == Error::Blame::data ? bad_data : bad_configuration;
  } catch (const std::bad_alloc&) {
    console.report(Error::data({"out of memory", "lower --threads, or run it with more memory"}));
    return bad_data;
  } catch (const std::exception& error) {
    console.report(Error::data(
        {std::string("internal error: ") + error.what(), "this is a bug in distributary; please report it"}));
    return bug;
  }
}

}  // namespace
}  // namespace distributary

int main(int count, char** words) { return distributary::run_command(count, words); }
