#include "cli/flags.h"

#include "base/text.h"
#include "base/utf8.h"
#include "engine/memory_limit.h"

namespace tailrace::cli {

void add_labels(CLI::App& command, SourceArguments& sources) {
  const auto take = [&sources](const std::vector<std::string>& labels) {
    for (const std::string& label : labels) {
      const size_t equals = label.find('=');
      if (equals == 0 || equals == std::string::npos) {
        throw CLI::ValidationError("--label", "'" + label + "' is not KEY=VALUE");
      }
      sources.labels[valid_utf8(label.substr(0, equals))] = valid_utf8(label.substr(equals + 1));
    }
  };
  command
      .add_option_function<std::vector<std::string>>("--label", take,
                                                     "Label the recordings; a column in SQL")
      ->type_name("KEY=VALUE")
      ->allow_extra_args(false);
}

void add_memory_limit(CLI::App& command, SourceArguments& sources, const char* help) {
  const auto take = [&sources](const std::string& text) {
    const Result<size_t> bytes = engine::choose_memory_limit(text, /*whole_process=*/true);
    if (!bytes.ok()) throw CLI::ValidationError("--memory-limit", bytes.status().message());
    sources.memory_limit = *bytes;
  };
  command.add_option_function<std::string>("--memory-limit", take, help)->type_name("SIZE");
}

void add_list(CLI::App& command, const char* flag, std::vector<std::string>& list, const char* kind,
              const std::string& help) {
  command.add_option(flag, list, help + "; may be repeated")
      ->type_name(kind)
      ->allow_extra_args(false);
}

void add_duration(CLI::App& command, const char* flag,
                  std::optional<std::chrono::nanoseconds>& duration, const char* help) {
  const auto take = [flag, &duration](const std::string& text) {
    const Result<Time> nanos = parse_time(text);
    const bool has_unit = !text.empty() && text.back() >= 'a' && text.back() <= 'z';
    if (!has_unit || !nanos.ok() || *nanos < 0 ||
        std::chrono::nanoseconds(*nanos) > std::chrono::years(1)) {
      throw CLI::ValidationError(
          flag, "'" + text + "' is not a duration such as 90s or 10m, of up to a year");
    }
    duration = std::chrono::nanoseconds(*nanos);
  };
  command.add_option_function<std::string>(flag, take, help)->type_name("DURATION");
}

void add_size(CLI::App& command, const char* flag, std::optional<uint64_t>& size,
              const char* help) {
  const auto take = [flag, &size](const std::string& text) {
    size = engine::parse_size(text);
    if (!size) throw CLI::ValidationError(flag, "'" + text + "' is not a size such as 512MiB");
  };
  command.add_option_function<std::string>(flag, take, help)->type_name("SIZE");
}

void add_listening(CLI::App& command, ServerArguments& server, const char* default_port) {
  live::Admission& admission = server.admission;
  command
      .add_option("--port", server.port, concat("0 for any free one (default: ", default_port, ")"))
      ->type_name("N");
  command
      .add_option("--host", admission.host,
                  "Listen on this IP address (default: 127.0.0.1); others need a token")
      ->type_name("IP");
  command
      .add_option("--token", admission.token, "What clients must give (default: $TAILRACE_TOKEN)")
      ->type_name("TEXT");
  command.add_flag("--no-token", admission.no_token, "Let in whoever reaches the address")
      ->excludes("--token");
  add_list(command, "--allow-origin", admission.allow_origins, "URL",
           "A web page that may connect");
  add_list(command, "--allow-host", admission.allow_hosts, "NAME", "Another name of this machine");
}

void add_server(CLI::App& command, ServerArguments& server) {
  add_listening(command, server, "8764, if free");
  command.add_flag("--no-open", server.no_open, "Do not open a browser");
  add_duration(command, "--query-timeout", server.query_timeout,
               "Stop a SQL or metrics query after this long (default: 60s)");
  command
      .add_option("--request-rate", server.request_rate,
                  "Requests a second that one address may send (default: 2000)")
      ->check(CLI::Range(1, 1'000'000).description(""))
      ->type_name("N");
}

void add_choice(CLI::App& command, const char* flag, std::string& choice, const char* help,
                const std::vector<std::string>& choices) {
  command.add_option(flag, choice, help)
      ->check(CLI::IsMember(choices).description(""))
      ->type_name(join(choices, "|"));
}

void add_latch(CLI::App& command, engine::ReaderOptions& readers) {
  command
      .add_option_function<std::vector<std::string>>(
          "--latch", [&readers](const auto& patterns) { readers.latch = patterns; },
          "Latched topics of a server that does not say, in place of /tf_static, "
          "/robot_description and /map; may be repeated")
      ->type_name("PATTERN")
      ->allow_extra_args(false);
}

void add_reader_options(CLI::App& command, engine::ReaderOptions& readers) {
  command
      .add_option("--msg-path", readers.msg_paths, "A folder of ROS 2 .msg files; may be repeated")
      ->check(CLI::ExistingDirectory.description(""))
      ->type_name("DIR")
      ->allow_extra_args(false);
  command.add_option("--time-column", readers.time_column, "The time in CSV or JSON Lines")
      ->type_name("NAME");
  add_choice(command, "--time-unit", readers.time_unit, "Of times that are numbers",
             {"s", "ms", "us", "ns"});
  add_choice(command, "--date-order", readers.date_order, "Of dates such as 01/02/2024",
             {"dmy", "mdy"});
  add_choice(command, "--decimal-mark", readers.decimal_mark, "Of numbers such as 1,234 in CSV",
             {"point", "comma"});
  add_latch(command, readers);
  add_duration(command, "--listen", readers.listen,
               "How long to take a server's messages for, unless following (default: 1s)");
}

void add_sources(CLI::App& command, SourceArguments& sources) {
  command
      .add_option("SOURCE", sources.paths,
                  "Files (MCAP, ROS .bag or .db3, .rrd, CSV, JSON Lines), folders, globs, ws:// "
                  "addresses, or - for standard input")
      ->type_name("")
      ->required();
  add_reader_options(command, sources.readers);
}

void add_topics(CLI::App& command, std::vector<std::string>& topics) {
  command.add_option("-t,--topic", topics, "Only this topic; may be repeated")
      ->type_name("TOPIC")
      ->allow_extra_args(false);
}

void add_time(CLI::App& command, const char* flag, std::optional<engine::Moment>& time,
              const char* help) {
  const auto take = [flag, &time](const std::string& text) {
    const Result<engine::Moment> parsed = engine::parse_moment(text);
    if (!parsed.ok()) throw CLI::ValidationError(flag, parsed.status().message());
    time = *parsed;
  };
  command.add_option_function<std::string>(flag, take, help)->type_name("TIME");
}

/// With one, there need be no source.
void add_project(CLI::App& command, std::string& project) {
  command.add_option("--project", project, "A folder of metrics views, for /api/metrics")
      ->check(CLI::ExistingDirectory.description(""))
      ->type_name("DIR");
  command.get_option("SOURCE")->required(false);
  command.parse_complete_callback([&command] {
    if (command.count("SOURCE") + command.count("--project") == 0)
      throw CLI::RequiredError("SOURCE");
  });
}

void add_content(CLI::App& command, SinkOptions& content) {
  add_list(command, "-t,--topic", content.topics, "PATTERN", "Only these topics, * being any text");
  add_list(command, "--exclude", content.exclude, "PATTERN", "Not these topics");
}

}  // namespace tailrace::cli
