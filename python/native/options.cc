#include "native/options.h"

#include "native/loans.h"

namespace tailrace::python {
namespace {

using std::chrono::milliseconds;

constexpr auto when_full_names = std::to_array<std::string_view>({"wait", "drop"});
constexpr auto compressions = std::to_array<std::string_view>({"none", "lz4", "zstd"});
constexpr auto sync_policies = std::to_array<std::string_view>({"never", "on_close", "periodic"});

class Arguments {
 public:
  explicit Arguments(const nb::dict& values) : values_(values) {}

  auto get(const char* name, const auto& convert) const { return convert(values_[name], name); }
  auto optional(const char* name, const auto& convert) const {
    return to_optional(convert, values_[name], name);
  }
  /// Empty for None.
  auto or_empty(const char* name, const auto& convert) const {
    return optional(name, convert).value_or(decltype(get(name, convert)){});
  }

 private:
  const nb::dict& values_;
};

milliseconds to_interval(nb::handle value, const Name& name) {
  const std::chrono::nanoseconds interval = to_duration(value, name);
  if (interval < milliseconds(1) || interval > std::chrono::hours(24)) {
    raise_value_error(name.text(), " must be from 0.001 seconds to a day");
  }
  return std::chrono::round<milliseconds>(interval);
}

size_t to_ring_bytes(nb::handle value, const Name& name) {
  return to_integer(value, name, int64_t{4} << 10, int64_t{1} << 30);
}

}  // namespace

RecordingOptions recording_options(const nb::dict& arguments) {
  const Arguments from(arguments);
  return {.id = std::string(from.or_empty("id", to_text)),
          .labels = from.or_empty("labels", to_text_map),
          .ring_bytes = from.get("ring_bytes", to_ring_bytes),
          .when_full = from.get("when_full", to_enum<WhenFull, when_full_names>),
          .flush_interval = from.get("flush_interval", to_interval),
          .keep_last = from.get("keep_last", to_bool),
          .crash_safe = from.get("crash_safe", to_bool)};
}

ChannelOptions channel_options(const nb::dict& arguments) {
  const Arguments from(arguments);
  return {.encoding = std::string(from.or_empty("encoding", to_text)),
          .schema = from.or_empty("schema", to_schema),
          .metadata = from.or_empty("metadata", to_text_map),
          .is_static = from.get("static", to_bool),
          .latch = from.get("latch", to_uint32),
          .video = from.get("video", to_bool),
          .max_age = from.optional("max_age", to_duration),
          .repeat_every = from.optional("repeat_every", to_duration)};
}

FileOptions file_options(const nb::dict& arguments) {
  const Arguments from(arguments);
  return {.compression = from.get("compression", to_enum<Compression, compressions>),
          .chunk_bytes = from.get("chunk_bytes", to_count),
          .overwrite = from.get("overwrite", to_bool),
          .sync = from.get("sync", to_enum<SyncPolicy, sync_policies>),
          .sync_interval = from.get("sync_interval", to_interval),
          .rotate_size = from.optional("rotate_size", to_count),
          .rotate_every = from.optional("rotate_every", to_duration),
          .keep = from.optional("keep", to_count),
          .keep_bytes = from.optional("keep_bytes", to_count),
          .prune_earlier_runs = from.get("prune_earlier_runs", to_bool)};
}

SinkOptions sink_options(const nb::dict& arguments) {
  const Arguments from(arguments);
  const auto topics = from.optional("topics", to_texts);
  // C++ takes an empty list for all topics, which a list that a program computed would not mean.
  if (topics && topics->empty()) raise_value_error("topics is empty; give None for all of them");
  return {.topics = topics.value_or(std::vector<std::string>()),
          .exclude = from.or_empty("exclude", to_texts),
          .replay_last = from.get("replay_last", to_bool)};
}

ServeOptions serve_options(const nb::dict& arguments) {
  const Arguments from(arguments);
  const auto to_port = [](nb::handle value, const Name& name) {
    return static_cast<uint16_t>(to_integer(value, name, 0, UINT16_MAX));
  };
  const auto to_milliseconds = [](nb::handle value, const Name& name) {
    return std::chrono::round<milliseconds>(to_duration(value, name));
  };
  return {.port = from.get("port", to_port),
          .host = std::string(from.get("host", to_text)),
          .token = std::string(from.or_empty("token", to_text)),
          .no_token = from.get("no_token", to_bool),
          .allow_origins = from.or_empty("allow_origins", to_texts),
          .allow_hosts = from.or_empty("allow_hosts", to_texts),
          .max_clients = from.get("max_clients", to_count),
          .queue_bytes = from.get("queue_bytes", to_count),
          .max_delay = from.get("max_delay", to_milliseconds),
          .timeout = from.get("timeout", to_milliseconds),
          .linger = from.get("linger", to_milliseconds)};
}

SpawnOptions spawn_options(const nb::dict& arguments) {
  const Arguments from(arguments);
  return {.program = from.get("program", to_data),
          .open_browser = from.get("open_browser", to_bool),
          .memory_limit = std::string(from.get("memory_limit", to_text))};
}

Schema to_schema(nb::handle value, const Name& name) {
  if (!nb::hasattr(value, "encoding")) refuse_type(value, name, "a Schema");
  return {.name = std::string(to_text(value.attr("name"), {"Schema", "name"})),
          .encoding = std::string(to_text(value.attr("encoding"), {"Schema", "encoding"})),
          .data = to_data(value.attr("data"), {"Schema", "data"})};
}

std::string to_data(nb::handle value, const Name& name) {
  if (PyUnicode_Check(value.ptr())) return std::string(to_text(value, name));
  Loans loans;
  const std::span<const std::byte> bytes = loans.bytes(value, name);
  return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}

}  // namespace tailrace::python
