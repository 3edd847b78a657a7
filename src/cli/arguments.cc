#include "cli/arguments.h"

#include <CLI/CLI.hpp>

#include <functional>

#include "base/text.h"
#include "cli/commands.h"
#include "cli/completion.h"
#include "cli/flags.h"
#include "cli/terminal.h"

namespace tailrace::cli {
namespace {

/// The commands, and the one that was chosen.
struct Program {
  CLI::App app{"Watch and query robot recordings, also while they are being written.", "tailrace"};
  std::function<int()> chosen;

  template <typename Arguments>
  std::pair<CLI::App&, Arguments&> add(const char* name, const char* summary, const char* footer) {
    auto arguments = std::make_shared<Arguments>();
    CLI::App& command = *app.add_subcommand(name, summary)->footer(footer);
    command.final_callback([this, arguments] { chosen = [arguments] { return run(*arguments); }; });
    return {command, *arguments};
  }
};

void add_demo(Program& program) {
  auto [command, arguments] = program.add<DemoArguments>(
      "demo", "Watch a simulated rover's recording grow, in the browser",
      "The rover logs through the C++ SDK to rotating files, and the viewer follows them.");
  add_server(command, arguments.server);
  command.add_option("--seconds", arguments.seconds, "Exit after this long (default: on Ctrl-C)")
      ->check(CLI::PositiveNumber.description(""))
      ->type_name("N");
  command.add_option("-o,--output", arguments.output, "Record to this new file, and keep it")
      ->type_name("FILE");
}

void add_view(Program& program) {
  auto [command, arguments] = program.add<ViewArguments>(
      "view", "Plot, inspect and query recordings in the browser, as they grow",
      "Example:\n  tailrace view run.mcap");
  add_sources(command, arguments.sources);
  add_server(command, arguments.server);
  add_memory_limit(command, arguments.sources,
                   "For the whole process, such as 512MiB or 25% (default: 50%, at most 2GiB)");
  command.add_flag_callback(
      "--no-reconnect", [&readers = arguments.sources.readers] { readers.reconnects = false; },
      "Connect to a server only once");
  add_duration(command, "--idle-exit", arguments.idle_exit,
               "Exit once no source is being written, and no page has been open for this long");
  add_labels(command, arguments.sources);
  add_list(command, "--package-path", arguments.package_paths, "DIR",
           "A ROS package, workspace or install prefix with a robot's meshes");
  command.get_option("--package-path")->check(CLI::ExistingDirectory.description(""));
  add_project(command, arguments.project);
}

void add_info(Program& program) {
  auto [command, arguments] = program.add<InfoArguments>(
      "info", "List the topics, times and files of recordings", "Example:\n  tailrace info run/");
  add_sources(command, arguments.sources);
  add_choice(command, "--format", arguments.format, "How to print it (default: text)",
             {"text", "json"});
  add_labels(command, arguments.sources);
}

void add_cat(Program& program) {
  auto [command, arguments] = program.add<CatArguments>(
      "cat", "Print messages as JSON, one on each line",
      "Messages come in time order, or with --follow in the order that they were written.\n\n"
      "Example:\n  tailrace cat run.mcap --topic /battery --follow");
  add_sources(command, arguments.sources);
  add_topics(command, arguments.topics);
  command.add_flag("-f,--follow", arguments.follow,
                   "Wait for more messages while a file is unfinished");
  add_choice(
      command, "--until", arguments.until,
      "Stop following at the first footer, at a footer that ends the file (the default), or never",
      {"first-end", "end", "never"});
  command.get_option("--until")->needs("--follow");
}

void add_get(Program& program) {
  auto [command, arguments] = program.add<GetArguments>(
      "get", "Print a topic's latest fields at a time, as JSON",
      "Prints null if the topic has nothing at or before that time.\n\n"
      "Example:\n  tailrace get run.mcap --topic /odom --at 2024-05-15T08:30:00Z");
  add_sources(command, arguments.sources);
  command.add_option("-t,--topic", arguments.topic, "The topic")->type_name("TOPIC")->required();
  command
      .add_option("--timeline", arguments.timeline,
                  "log_time (the default), publish_time, header_stamp or your own")
      ->type_name("NAME");
  add_time(command, "--at", arguments.at,
           "ISO 8601, nanoseconds or a step, or +90s from the start (default: the end)");
  command
      .add_option("--recording", arguments.recording, "Which recording, if several have the topic")
      ->type_name("ID");
}

void add_export(Program& program) {
  auto [command, arguments] = program.add<ExportArguments>(
      "export", "Add recordings to a folder of Parquet, by topic, robot and day",
      "It writes only the messages that the folder lacks, so it is safe to run again or to kill.\n"
      "DIR/trino-tables.sql defines the tables for Trino.\n\n"
      "Example:\n  tailrace export run/ --label robot=r7 -o lake/");
  add_sources(command, arguments.sources);
  command.add_option("-o,--output", arguments.output, "The folder")->type_name("DIR")->required();
  add_topics(command, arguments.topics);
  command
      .add_option("--trino-location", arguments.trino_location,
                  "Where Trino finds the folder, such as s3://fleet/lake (default: its path)")
      ->type_name("URI");
  command
      .add_option("--trino-schema", arguments.trino_schema,
                  "The schema of Trino's tables (default: tailrace)")
      ->type_name("NAME");
  add_memory_limit(command, arguments.sources, "More gives larger files (default: 1GiB)");
  add_labels(command, arguments.sources);
}

void add_result_options(CLI::App& command, ResultArguments& result) {
  add_choice(command, "--format", result.format,
             "By default table, or what the output's name ends in",
             {"table", "csv", "json", "jsonl", "parquet"});
  command.add_option("-o,--output", result.output, "Write the result to this file")
      ->type_name("FILE");
  command.add_flag("--raw-csv", result.raw_csv,
                   "Put no ' before text that a spreadsheet would run");
}

void add_query(Program& program) {
  auto [command, arguments] = program.add<QueryArguments>(
      "query", "Run SQL, with each topic as a table",
      "The dialect is DuckDB's. SHOW TABLES lists the topics, and DESCRIBE \"/imu\" one's "
      "columns.\n\n"
      "Example:\n  tailrace query run.mcap 'SELECT avg(linear_acceleration.x) FROM \"/imu\"'");
  command.usage("tailrace query [OPTIONS] SOURCE... SQL");
  const auto take_words = [&query = arguments](std::vector<std::string> words) {
    if (words.size() < 2) throw CLI::ValidationError("give at least one SOURCE, and then the SQL");
    query.sql = words.back();
    words.pop_back();
    query.sources.paths = std::move(words);
  };
  command
      .add_option_function<std::vector<std::string>>(
          "SOURCE", take_words,
          "Files (MCAP, ROS .bag or .db3, .rrd, CSV, JSON Lines), folders, globs, ws:// addresses "
          "or -; "
          "and last the SQL")
      ->type_name("")
      ->required();
  add_reader_options(command, arguments.sources.readers);
  add_result_options(command, arguments.result);
  add_memory_limit(command, arguments.sources,
                   "For the whole process: sorts and joins spill to disk (default: 90%)");
  add_labels(command, arguments.sources);
}

void add_metrics(Program& program) {
  auto [command, arguments] = program.add<MetricsArguments>(
      "metrics", "Ask a metrics view, of recordings or of a table elsewhere",
      "A condition is such as robot=r7, 'volts<22' or 'mode~auto%', with one of = != < <= > >= ~ "
      "!~;\nor it is JSON, as for /api/metrics. A period is such as 90s, 1h30m, 7d or 1mo.\n\n"
      "Example:\n  tailrace metrics battery.yaml run/ --by robot --grain 1m --last 1h");
  MetricsQuery& query = arguments.query;
  const auto add = [&app = command](const char* flag, auto& value, const char* type,
                                    const char* help) {
    return app.add_option(flag, value, help)->type_name(type)->allow_extra_args(false);
  };
  add("VIEW", arguments.view, "", "The view's YAML file")->required();
  add_sources(command, arguments.sources);
  command.get_option("SOURCE")->required(false);
  add("-m,--measure", query.measures, "NAME", "May be repeated (default: all)")->delimiter(',');
  add("--by", query.dimensions, "NAME", "A dimension to split by; may be repeated")->delimiter(',');
  add("--grain", query.grain, "GRAIN", "Split time in steps, such as 10s, 1h, day or month");
  add("--time-zone", query.time_zone, "ZONE", "Such as Europe/Berlin (default: UTC)");
  add("--where", arguments.where, "CONDITION", "On a dimension; may be repeated");
  add("--having", arguments.having, "CONDITION", "On a column of the answer; may be repeated");
  add_time(command, "--start", arguments.start,
           "From this time: ISO 8601, nanoseconds, or +90s from the first");
  add_time(command, "--end", arguments.end, "Up to this time, which is left out");
  add("--last", query.time_range.last, "PERIOD", "The period up to the watermark, or to --end");
  add("--shift", query.time_range.offset, "PERIOD", "Move the range back by this much");
  add("--compare", arguments.compare, "RANGE",
      "Add deltas against 'previous', the range a PERIOD earlier, or START/END");
  command.add_flag("--fill", query.fill, "Give a row also to each grain that has no data");
  add("--sort", arguments.sort, "NAME[:desc]", "May be repeated (default: time, then dimensions)");
  add("--limit", query.limit, "N", "At most this many rows");
  add("--offset", query.offset, "N", "Skip this many rows");
  command.add_flag("--sql", arguments.prints_sql, "Print the query's SQL instead");
  command
      .add_flag("--time-range", arguments.prints_time_range,
                "Print the view's first and last time and its watermark instead")
      ->excludes("--sql");
  add_result_options(command, arguments.result);
  command.get_option("--output")->excludes("--sql");
  add_memory_limit(command, arguments.sources, "For the whole process (default: 90%)");
  add_labels(command, arguments.sources);
}

void add_merge(Program& program) {
  auto [command, arguments] = program.add<MergeArguments>(
      "merge", "Join recordings into one file, or cut a clip, without duplicates",
      "A clip carries in what was static or latched before its start. ROS 2 input gives a ROS 2 "
      "bag.\n\n"
      "Examples:\n  tailrace merge run/ -o run.mcap\n"
      "  tailrace merge bag/ -o clip/ --start 2024-05-15T08:30:00Z --end 2024-05-15T08:31:00Z");
  add_sources(command, arguments.sources);
  command
      .add_option("-o,--output", arguments.output,
                  "The file to write; a name with no extension is a new folder")
      ->type_name("FILE")
      ->required();
  add_time(command, "--start", arguments.start,
           "From this log time: ISO 8601, nanoseconds, or +90s from the start");
  add_time(command, "--end", arguments.end, "Up to and including this log time");
  add_topics(command, arguments.topics);
  add_choice(command, "--compression", arguments.compression, "Of the chunks (default: zstd)",
             {"zstd", "lz4", "none"});
  command.add_flag("--drop-repeats", arguments.drop_repeats,
                   "Drop the latched messages that a ROS recorder repeated in each new file");
  add_labels(command, arguments.sources);
}

void add_recover(Program& program) {
  auto [command, arguments] = program.add<RecoverArguments>(
      "recover", "Write what is sound of a cut or damaged file to a new one",
      "The output is finished and indexed, so other tools read it. The input is never changed.\n\n"
      "Example:\n  tailrace recover crashed.mcap -o run.mcap");
  command.add_option("FILE", arguments.input, "The file to read, or -")->type_name("")->required();
  command.add_option("-o,--output", arguments.output, "The file to write")
      ->type_name("FILE")
      ->required();
  add_choice(command, "--compression", arguments.compression, "Of the chunks (default: zstd)",
             {"zstd", "lz4", "none"});
}

void add_record(Program& program) {
  auto [command, arguments] = program.add<RecordArguments>(
      "record", "Write what a server sends to rotating files",
      "Each file holds the static and latched data that it needs. A lost connection is made "
      "again.\n\n"
      "Example:\n  tailrace record ws://robot:8765 -o run/ --rotate-every 10m --keep 20");
  command.add_option("ADDRESS", arguments.address, "ws:// or wss://, with ?token= if it needs one")
      ->type_name("")
      ->required();
  command.add_option("-o,--output", arguments.output, "The folder to write to")
      ->type_name("DIR")
      ->required();
  FileOptions& files = arguments.files;
  add_size(command, "--rotate-size", files.rotate_size, "Start a new file here (default: 1GiB)");
  add_duration(command, "--rotate-every", files.rotate_every, "Start a new file this often");
  command.add_option("--keep", files.keep, "Delete this run's oldest files, down to this many")
      ->check(CLI::PositiveNumber.description(""))
      ->type_name("N");
  add_size(command, "--keep-size", files.keep_bytes, "Likewise, down to this size");
  add_choice(command, "--compression", arguments.compression, "Of the chunks (default: zstd)",
             {"zstd", "lz4", "none"});
  add_content(command, arguments.content);
  add_latch(command, arguments.sources.readers);
  add_choice(command, "--until", arguments.until,
             "Stop when the server closes in order, or only on Ctrl-C (the default)",
             {"end", "never"});
  add_labels(command, arguments.sources);
}

void add_serve(Program& program) {
  auto [command, arguments] = program.add<ServeArguments>(
      "serve", "Offer recordings to Foxglove or Lichtblick, live or replayed",
      "Sources that are being written are served live. Others are replayed, from when the first "
      "client subscribes.\n\nExample:\n  tailrace serve run.mcap --speed 4 --loop");
  add_sources(command, arguments.sources);
  add_listening(command, arguments.server, "8765");
  add_content(command, arguments.content);
  command.add_option("--speed", arguments.speed, "Replay, this many times as fast as it happened")
      ->check(CLI::Range(0.001, 1e9).description(""))
      ->type_name("X");
  add_time(command, "--start", arguments.start,
           "Replay from this log time, or +90s from the start");
  command.add_flag("--loop", arguments.loop, "Replay again and again");
  command.add_flag("-f,--follow", arguments.follow, "Serve live, also if no writer is to be seen")
      ->excludes("--speed", "--start", "--loop");
  add_choice(command, "--until", arguments.until,
             "Stop when the sources end, or only on Ctrl-C (the default)", {"end", "never"});
  add_labels(command, arguments.sources);
}

void add_completion(Program& program) {
  auto [command, arguments] = program.add<CompletionArguments>(
      "completion", "Print the script that completes commands and flags in a shell",
      "Examples:\n  source <(tailrace completion bash)   # in ~/.bashrc; likewise for zsh\n"
      "  tailrace completion fish | source   # in ~/.config/fish/config.fish");
  add_choice(command, "SHELL", arguments.shell, "Which shell", {"bash", "zsh", "fish"});
  command.get_option("SHELL")->required();
}

std::string explain(const CLI::App& app, const CLI::ParseError& error) {
  if (!app.get_subcommands().empty()) {
    return concat(error.what(), "; see 'tailrace ", app.get_subcommands()[0]->get_name(),
                  " --help'");
  }
  const std::vector<std::string> rest = app.remaining();
  return concat(rest.empty() ? "name a command" : "'" + rest[0] + "' is not a command",
                "; see 'tailrace --help'");
}

}  // namespace

int parse_and_run(int argc, char** argv) {
  Program program;
  CLI::App& app = program.app;
  app.set_version_flag("--version", "tailrace " TAILRACE_VERSION);
  app.require_subcommand(1);
  app.get_formatter()->enable_footer_formatting(false);
  for (const auto add :
       {add_demo, add_view, add_info, add_cat, add_get, add_query, add_merge, add_recover,
        add_record, add_serve, add_metrics, add_export, add_completion}) {
    add(program);
  }
  app.footer(
      "Exit status: 0 done, 1 failed, 2 wrong call, 3 done but damaged data was skipped.\n"
      "'tailrace COMMAND --help' describes a command.");
  if (const std::span words(argv, argc); argc > 1 && words[1] == completion_request) {
    return print_completions(app, {words.begin() + 2, words.end()});
  }
  try {
    app.parse(argc, argv);
  } catch (const CLI::Success& help) {
    return app.exit(help);
  } catch (const CLI::ParseError& error) {
    print_note(explain(app, error));
    return exit_wrong_call;
  }
  return program.chosen();
}

}  // namespace tailrace::cli
