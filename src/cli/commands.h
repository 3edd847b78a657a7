#pragma once

#include <chrono>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "engine/moment.h"
#include "engine/reader_options.h"
#include "live/gate.h"
#include "tailrace/metrics.h"
#include "tailrace/sink.h"

/// Each command takes its parsed arguments, and returns the exit status.
namespace tailrace::cli {

enum ExitStatus : int {
  exit_done = 0,
  exit_failed = 1,
  exit_wrong_call = 2,
  exit_damage_skipped = 3,
  exit_interrupted = 130,
};

struct SourceArguments {
  std::vector<std::string> paths;
  std::map<std::string, std::string> labels;
  std::optional<size_t> memory_limit;  ///< By default, the engine's.
  engine::ReaderOptions readers;
};

struct ServerArguments {
  std::optional<uint16_t> port;
  live::Admission admission;
  bool no_open = false;
  std::optional<std::chrono::nanoseconds> query_timeout;
  std::optional<uint32_t> request_rate;
};

struct InfoArguments {
  SourceArguments sources;
  std::string format = "text";
};

struct CatArguments {
  SourceArguments sources;
  std::vector<std::string> topics;
  bool follow = false;
  std::string until = "end";
};

struct GetArguments {
  SourceArguments sources;
  std::string topic;
  std::string recording;
  std::string timeline = "log_time";
  std::optional<engine::Moment> at;
};

struct ResultArguments {
  std::string format;  ///< Empty for the one that the output's name suggests.
  std::string output;
  bool raw_csv = false;
};

struct QueryArguments {
  SourceArguments sources;
  std::string sql;
  ResultArguments result;
};

struct MergeArguments {
  SourceArguments sources;
  std::string output;
  std::optional<engine::Moment> start;
  std::optional<engine::Moment> end;
  std::vector<std::string> topics;
  std::string compression = "zstd";
  bool drop_repeats = false;
};

struct RecoverArguments {
  std::string input;
  std::string output;
  std::string compression = "zstd";
};

struct MetricsArguments {
  std::string view;  ///< Its file.
  SourceArguments sources;
  MetricsQuery query;
  std::optional<engine::Moment> start;
  std::optional<engine::Moment> end;
  // These are as they were typed.
  std::vector<std::string> where;
  std::vector<std::string> having;
  std::vector<std::string> sort;
  std::string compare;
  bool prints_sql = false;
  bool prints_time_range = false;
  ResultArguments result;
};

struct ExportArguments {
  SourceArguments sources;
  std::string output;
  std::vector<std::string> topics;
  std::string trino_location;
  std::string trino_schema;
};

struct ViewArguments {
  SourceArguments sources;
  std::optional<std::chrono::nanoseconds> idle_exit;
  ServerArguments server;
  std::string project;
  std::vector<std::string> package_paths;
};

struct RecordArguments {
  std::string address;
  std::string output;
  FileOptions files;
  std::string compression = "zstd";
  SinkOptions content;
  SourceArguments sources;  ///< For its labels and its latched topics.
  std::string until = "never";
};

struct ServeArguments {
  SourceArguments sources;
  ServerArguments server;
  SinkOptions content;
  bool follow = false;
  std::optional<double> speed;
  std::optional<engine::Moment> start;
  bool loop = false;
  std::string until = "never";
};

struct DemoArguments {
  ServerArguments server;
  std::optional<double> seconds;
  std::string output;
};

struct CompletionArguments {
  std::string shell;
};

int run(const InfoArguments& arguments);
int run(const CatArguments& arguments);
int run(const GetArguments& arguments);
int run(const QueryArguments& arguments);
int run(const MergeArguments& arguments);
int run(const RecoverArguments& arguments);
int run(const MetricsArguments& arguments);
int run(const ExportArguments& arguments);
int run(const ViewArguments& arguments);
int run(const RecordArguments& arguments);
int run(const ServeArguments& arguments);
int run(const DemoArguments& arguments);
int run(const CompletionArguments& arguments);

}  // namespace tailrace::cli
