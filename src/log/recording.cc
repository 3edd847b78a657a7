#include "tailrace/recording.h"

#include "base/errors.h"
#include "log/recording_core.h"

namespace tailrace {
namespace {

Status check_name(std::string_view what, std::string_view name) {
  if (name.empty()) return invalid_argument("the ", what, " is empty");
  if (valid_utf8(name) != name) {
    return invalid_argument("the ", what, " '", printable(name), "' is not valid UTF-8");
  }
  return {};
}

Status check_channel(std::string_view topic, const ChannelOptions& options) {
  TR_TRY(check_name("topic", topic));
  TR_TRY(check_name("encoding", options.encoding));
  if (topic.starts_with(mcap::reserved_topic_prefix)) {
    return invalid_argument("the topic ", topic, " is under ", mcap::reserved_topic_prefix,
                            ", which is reserved");
  }
  if (!options.schema.name.empty() || !options.schema.data.empty()) {
    TR_TRY(check_name("schema's encoding", options.schema.encoding));
  }
  for (const auto& [key, value] : options.metadata) {
    TR_TRY(check_name("metadata key", key));
    if (key.starts_with(mcap::reserved_key_prefix)) {
      return invalid_argument("the metadata key ", key, " is reserved");
    }
  }
  return {};
}

Status set_thread_time(detail::RecordingCore& core, std::string_view name, TimelineKind kind,
                       Time time) {
  detail::Lane& lane = core.thread_lane();
  const size_t index =
      std::ranges::find(lane.timelines, name, &detail::TimelineSpec::name) - lane.timelines.begin();
  const bool is_new = index == lane.timelines.size();
  if (is_new) {
    TR_TRY(check_name("timeline's name", name));
    if (is_built_in_timeline(name)) return invalid_argument("the timeline ", name, " is built in");
  }
  const auto* timeline = is_new ? core.registry().timeline(name, kind) : lane.timelines[index];
  if (timeline->kind != kind) {
    return invalid_argument("the timeline ", name, " takes a ", name_of(timeline->kind), ", not a ",
                            name_of(kind));
  }
  if (is_new) {
    lane.timelines.push_back(timeline);
    lane.stamps.push_back({timeline->index, time});
  }
  lane.stamps[index].time = time;
  return {};
}

}  // namespace

void Channel::log(std::span<const std::byte> message, const LogOptions& options) const {
  if (has_sinks()) core_->log(*state_, message, options);
}

bool Channel::has_sinks() const { return core_->has_sinks(); }

Recording::Recording(std::string_view name, RecordingOptions options)
    : core_(std::make_shared<detail::RecordingCore>(name, std::move(options))) {}

Recording::~Recording() {
  if (core_) std::ignore = close();
}

const std::string& Recording::id() const { return core_->info().id; }

Result<Channel> Recording::channel(std::string topic, ChannelOptions options) {
  TR_TRY(check_channel(topic, options));
  mcap::ChannelSpec spec{
      .role = options.is_static ? mcap::Role::static_rows : mcap::Role::temporal,
      .topic = std::move(topic),
      .message_encoding = std::move(options.encoding),
      .schema = {0, valid_utf8(options.schema.name), valid_utf8(options.schema.encoding),
                 std::move(options.schema.data)}};
  for (const auto& [key, value] : options.metadata) spec.metadata[key] = valid_utf8(value);
  return Channel(core_, core_->registry().add_channel(std::move(spec)));
}

Status Recording::save(const std::string& path, const FileOptions& options) {
  return core_->save(path, options);
}

Status Recording::set_time(std::string_view timeline, int64_t sequence) {
  return set_thread_time(*core_, timeline, TimelineKind::sequence, sequence);
}

Status Recording::set_time(std::string_view timeline, std::chrono::nanoseconds duration) {
  return set_thread_time(*core_, timeline, TimelineKind::duration, duration.count());
}

Status Recording::set_time(std::string_view timeline,
                           std::chrono::sys_time<std::chrono::nanoseconds> time) {
  return set_thread_time(*core_, timeline, TimelineKind::timestamp,
                         time.time_since_epoch().count());
}

void Recording::reset_time() {
  detail::Lane& lane = core_->thread_lane();
  lane.timelines.clear();
  lane.stamps.clear();
}

Status Recording::flush() { return core_->dispatcher().flush(); }

Status Recording::close() { return core_->close(); }

uint64_t Recording::dropped() const { return core_->dispatcher().dropped(); }

}  // namespace tailrace
