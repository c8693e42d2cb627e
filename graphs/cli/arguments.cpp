#include "graphs/cli/arguments.h"

#include <CLI/CLI.hpp>

#include "engine/base/limits.h"
#include "engine/base/names.h"
#include "engine/base/unicode.h"
#include "graphs/meltano.h"

namespace distributary {
namespace {

constexpr const char* examples = R"(Examples:
  distributary run pipeline.yaml archive.singer.gz > out.singer
  tap-mysql | distributary run pipeline.yaml | target-postgres
  distributary explain pipeline.yaml archive/
  distributary status pipeline.yaml archive/
  distributary discover archive/ > catalog.json
  distributary export --lakefs events/main --unity analytics
  tap-mysql | distributary --config mapper.json | target-postgres

A pipeline file:
  stages:
    - split: {stream: "{tenant}_{@stream}"}
    - flatten: {}
    - add_time: {to_column: {name: time}, from_column: {name: updated_at}}

Exit status: 0 done, 1 bad data or an I/O failure, 2 bad usage or configuration, 70 a bug, 128+n after signal n.)";

constexpr const char* run_examples = R"(Examples:
  distributary run pipeline.yaml 'archive/2026-*.singer.zst' -o out.singer.gz
  distributary run pipeline.yaml archive/ --threads 8 --summary summary.json > out.singer
  tap-mysql | distributary run pipeline.yaml | target-postgres)";

constexpr const char* about_archive = "Files, folders or globs, read in order; gzip and zstd too. None, or -, is stdin";

std::string not_empty(const std::string& value) { return value.empty() ? "it is empty" : ""; }

CLI::App* add_command(CLI::App& app, Arguments& arguments, Arguments::Command command, const char* name,
                      const char* what, const char* footer) {
  CLI::App* subcommand = app.add_subcommand(name, what)->footer(footer);
  subcommand->add_option("PIPELINE", arguments.pipeline, "The pipeline file, in YAML or JSON")
      ->required()
      ->type_name("FILE");
  subcommand->callback([&arguments, command] { arguments.command = command; });
  return subcommand;
}

void add_schedule_options(CLI::App& command, RunRequest& request) {
  command.add_option("--threads", request.controls.threads, "Threads to use; one for each core by default")
      ->check(CLI::Range(size_t{1}, max_threads).description(""))
      ->type_name("N");
  command
      .add_option("--chunk-size", request.controls.chunk_bytes,
                  "Bytes of input in one unit of work; it never changes the output")
      ->check(CLI::Range(1, 1 << 28).description(""))
      ->type_name("BYTES");
}

CLI::Option* add_inputs(CLI::App& command, const char* name, RunRequest& request, const char* about) {
  const auto take = [&](const std::vector<std::string>& paths) { request.inputs.assign(paths.begin(), paths.end()); };
  return command.add_option_function<std::vector<std::string>>(name, take, about);
}

void add_reading_options(CLI::App& command, RunRequest& request, const char* about_inputs) {
  add_inputs(command, "INPUT", request, about_inputs)->type_name("PATH");
  add_schedule_options(command, request);
}

void add_running_options(CLI::App& command, RunRequest& request, const char* about_inputs) {
  command.add_option("-o,--output", request.output.path, "Write here instead of output.path")->type_name("PATH");
  add_reading_options(command, request, about_inputs);
}

void add_discover(CLI::App& app, Arguments& arguments) {
  CLI::App* discover =
      app.add_subcommand("discover", "Print a Singer catalog of an archive, to edit for the select stage");
  discover->footer("Example:\n  distributary discover archive.singer.gz > catalog.json");
  add_reading_options(*discover, arguments.request, about_archive);
  const auto set_format = [&arguments](const std::string& name) {
    arguments.format =
        static_cast<InputFormat>(std::ranges::find(input_format_names, name) - input_format_names.begin());
  };
  discover->add_option_function<std::string>("--format", set_format, "The format of the input; singer by default")
      ->check(CLI::IsMember(input_format_names))
      ->type_name("FORMAT");
  discover->callback([&arguments] { arguments.command = Arguments::Command::discover; });
}

constexpr const char* export_examples = R"(Examples:
  distributary export --table lake/orders --namespace s3://bucket/published --ref main --commit 2026-06-01
  distributary export --lakefs events/main --unity analytics
  distributary export --event - --unity analytics --prune < payload.json

Endpoints and keys come from AWS_*, LAKECTL_* and DATABRICKS_*, or from those tools' files.)";

void add_export(CLI::App& app, Arguments& arguments) {
  CLI::App* command =
      app.add_subcommand("export", "Publish Delta tables as of one commit, and register them in Unity Catalog");
  command->footer(export_examples)->callback([&arguments] { arguments.command = Arguments::Command::export_tables; });
  const auto add = [&](const char* flag, auto& value, const char* type, const char* about) {
    return command->add_option(flag, value, about)->type_name(type)->check(not_empty);
  };
  ExportRequest& request = arguments.export_request;
  CLI::Option* table = add("--table", request.table, "PATH", "A Delta table, local or in S3");
  add("--name", request.name, "TABLE", "The table's name; that of its folder by default")->needs(table);
  table->needs(add("--namespace", request.storage_namespace, "URI",
                   "Write under URI/_lakefs/exported; with lakeFS, the repository's by default"));
  table->needs(add("--ref", request.ref, "REF", "The branch or tag, which also names the schema")->needs(table));
  table->needs(add("--commit", request.commit, "ID", "A name for this state of the table")->needs(table));
  CLI::Option* lakefs =
      add("--lakefs", request.lakefs, "REPOSITORY/REF", "The tables in _lakefs_tables/ at this ref")->excludes(table);
  CLI::Option* event = add("--event", request.event, "FILE", "The same, from a lakeFS hook's payload; - is stdin")
                           ->excludes(table, lakefs);
  add("--tables", request.tables, "NAME", "Only these of the repository's tables")->excludes(table);
  command->add_flag("--changed-only", request.changed_only, "Only the tables that the commit changed")->excludes(table);
  command->add_flag("--copy", request.copy, "Copy the data files too, for readers that refuse absolute paths");
  CLI::Option* unity = add("--unity", request.unity, "CATALOG", "Register the tables in this Unity catalog");
  command->add_flag("--allow-older", request.allow_older, "Let a table move back to an older commit")->needs(unity);
  CLI::Option* prune =
      command->add_flag("--prune", request.prune, "Drop what was registered for refs that are gone")->needs(unity);
  add("--keep", request.kept_refs, "REF", "Without lakeFS, the refs that are not gone")
      ->needs(prune)
      ->excludes(lakefs, event);
}

struct About {
  bool wanted = false;
  std::string format;
};

void add_mapper_options(CLI::App& app, Arguments& arguments, About& about) {
  CLI::Option* config = app.add_option("--config", arguments.configs,
                                       "Act as a Meltano mapper with this JSON config, or ENV; repeatable");
  config->type_name("FILE")->allow_extra_args(false);
  add_inputs(app, "--input", arguments.request, "The mapper reads this instead of stdin")
      ->type_name("PATH")
      ->needs(config);
  add_schedule_options(app, arguments.request);
  app.add_flag("--about", about.wanted, "Describe the mapper and its settings");
  app.add_option("--format", about.format, "For --about")
      ->check(CLI::IsMember({"json", "markdown"}, CLI::ignore_case))
      ->type_name("FORMAT");
}

// CLI11 says that an argument was not expected, but not which was meant.
std::string remedy_for(const CLI::App& app) {
  const CLI::App& command = app.get_subcommands().empty() ? app : *app.get_subcommands().front();
  std::vector<std::string> known;
  for (const CLI::App* subcommand : command.get_subcommands({})) known.push_back(subcommand->get_name());
  for (const CLI::Option* option : command.get_options()) known.push_back(option->get_name());
  for (const std::string& word : command.remaining()) {
    if (near_match(word, known)) return suggest(word, known);
  }
  return "see distributary " + (&command == &app ? "" : command.get_name() + ' ') + "--help";
}

}  // namespace

Arguments parse_arguments(int count, const char* const* words) {
  using Command = Arguments::Command;
  Arguments arguments;
  CLI::App app("Replays Singer archives: splits streams by content; selects, maps, flattens and timestamps records.",
               "distributary");
  app.footer(examples)->require_subcommand(0, 1);
  app.set_version_flag("--version", "distributary " DISTRIBUTARY_VERSION);

  CLI::App* run = add_command(app, arguments, Command::run, "run", "Run a pipeline over an archive", run_examples);
  add_running_options(*run, arguments.request, about_archive);
  run->add_option("--summary", arguments.request.summary_path, "Write the counts of records and streams here, as JSON")
      ->type_name("FILE");
  run->add_flag("--profile", arguments.profiles, "Show on stderr where the time went, stage by stage");
  run->add_flag("--reload", arguments.request.output.reload, "Load records into tables that have had them before");
  run->add_option("--load-id", arguments.request.output.load_id, "Name stdin, so that tables take it only once")
      ->check(not_empty)
      ->type_name("ID");
  add_command(app, arguments, Command::validate, "validate", "Check a pipeline, without reading data",
              "Example:\n  distributary validate pipeline.yaml");
  CLI::App* explain = add_command(
      app, arguments, Command::explain, "explain",
      "Show the graph and, given input, the resulting streams; writes nothing",
      "Examples:\n  distributary explain pipeline.yaml\n  distributary explain pipeline.yaml archive.singer");
  add_running_options(*explain, arguments.request, "Files, folders or globs to try the pipeline on; - is stdin");
  CLI::App* status =
      add_command(app, arguments, Command::status, "status",
                  "Show the tables, the last loads and what a run would do with the inputs; writes nothing",
                  "Examples:\n  distributary status pipeline.yaml\n  distributary status pipeline.yaml logs/ --json");
  status->add_option("-o,--output", arguments.request.output.path, "Look here instead of output.path")
      ->type_name("PATH");
  add_inputs(*status, "INPUT", arguments.request, "Files, folders or globs, as for run")->type_name("PATH");
  status->add_flag("--json", arguments.prints_json, "Print JSON instead of text");
  add_discover(app, arguments);
  add_export(app, arguments);
  About about;
  add_mapper_options(app, arguments, about);

  try {
    app.parse(count, words);
  } catch (const CLI::CallForVersion& version) {
    arguments.text = std::string(version.what()) + '\n';
    return arguments;
  } catch (const CLI::Success&) {
    arguments.text = app.help();
    return arguments;
  } catch (const CLI::ParseError& error) {
    throw Error::configuration({error.what(), remedy_for(app)});
  }
  if (about.wanted) {
    const Json facts = about_mapper(DISTRIBUTARY_VERSION);
    return {.text = to_lower(about.format) == "json" ? facts.pretty() : about_as_markdown(facts)};
  }
  if (arguments.configs.empty() == (arguments.command == Command::print)) {
    throw Error::configuration(
        {arguments.configs.empty() ? "no command given" : "--config does not go with a command",
         "use one of run, discover, validate, explain, status, export and --config; see distributary --help"});
  }
  if (!arguments.configs.empty()) arguments.command = Command::run;
  return arguments;
}

}  // namespace distributary
