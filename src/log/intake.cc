#include "log/intake.h"

#include <bit>

#include "base/errors.h"
#include "base/hold_up.h"
#include "base/json_writer.h"
#include "log/callback_scope.h"
#include "log/checks.h"
#include "log/reserved_channels.h"
#include "mcap/writer.h"

namespace tailrace::detail {
namespace {

constexpr std::chrono::microseconds full_ring_pause{50};

uint64_t key_of(const Stream& stream, const Payload& payload, const LogOptions& options) {
  const mcap::ChannelSpec& spec = stream.spec;
  if (spec.carry.video) return payload.is_keyframe || options.is_keyframe ? mcap::keyframe_key : 0;
  if (spec.carry.latch == 0 && spec.role != mcap::Role::static_rows && !stream.is_keyed) return 0;
  return mcap::hash_key(options.key.empty() ? payload.key : options.key);
}

Status check_length(std::string_view column, size_t length, size_t rows) {
  if (length == rows) return {};
  return invalid_argument(column, " has ", count_of(length, "value"), " for ",
                          count_of(rows, "row"));
}

/// Sets a flag for as long as it lives.
class Raised {
 public:
  explicit Raised(bool& flag) : flag_(flag) { flag_ = true; }
  Raised(const Raised&) = delete;
  Raised& operator=(const Raised&) = delete;
  ~Raised() { flag_ = false; }

 private:
  bool& flag_;
};

}  // namespace

Intake::Intake(const RecordingOptions& options, Registry& registry, CallOrder& order,
               LogClock& clock, ErrorLog& errors, WriterThread& writer)
    : ring_bytes_(options.ring_bytes),
      when_full_(options.when_full),
      registry_(registry),
      order_(order),
      clock_(clock),
      errors_(errors),
      writer_(writer),
      clears_(registry.declare(*this, registry.topic(mcap::clears_topic), clears_options(),
                               mcap::Role::clears)),
      drops_(registry.declare(*this, registry.topic(mcap::drops_topic), drops_options())),
      inert_(*this, drops_.topic, {}, mcap::Role::temporal) {
  inert_.set_wanted(true);
}

void Intake::adapt_to_binding(WaitHook hook) {
  wait_hook_ = hook;
  caller_raises_errors_ = true;
}

// Names.

Result<Declaration*> Intake::declare(std::string_view topic, const ChannelOptions& options) {
  TR_TRY(check_topic(topic));
  if (const Status status = check(options); !status.ok()) return within(printable(topic), status);
  if (!birthplace_.is_this_process()) return &inert_;
  Topic& named = registry_.topic(topic);
  // Asking for a channel by its name alone must not end its retention.
  if (options == ChannelOptions()) return &registry_.last_declared(*this, named);
  return &registry_.declare(*this, named, options);
}

Result<Declaration*> Intake::find(std::string_view topic) {
  if (!birthplace_.is_this_process()) return &inert_;
  TR_ASSIGN(Topic* const found, find_topic(threads_.get(), topic));
  return &registry_.last_declared(*this, *found);
}

Result<Topic*> Intake::find_topic(ThreadState& thread, std::string_view name) {
  if (const auto known = thread.topics.find(name); known != thread.topics.end()) {
    return known->second;
  }
  if (Status status = check_topic(name); !status.ok()) {
    if (!caller_raises_errors_) errors_.count_drops(1);
    return report(std::move(status));
  }
  Topic& topic = registry_.topic(name);
  thread.topics.emplace(topic.name, &topic);
  return &topic;
}

const MessageType* Intake::intern(MessageType type) {
  return birthplace_.is_this_process() ? registry_.intern(std::move(type)) : nullptr;
}

Result<const Timeline*> Intake::find_timeline(std::string_view name, TimelineKind kind) {
  TR_TRY(check_name("timeline's name", name));
  if (is_built_in_timeline(name)) return invalid_argument("the timeline ", name, " is built in");
  const Timeline& timeline = registry_.timeline(name, kind);
  if (timeline.kind == kind) return &timeline;
  return invalid_argument("the timeline ", printable(name), " takes a ", name_of(timeline.kind),
                          ", not a ", name_of(kind));
}

Result<uint32_t> Intake::find_field_set(ThreadState& thread, const MessageType* type,
                                        FieldList fields) {
  uint64_t hash = 0;
  for (const std::string_view name : fields) hash = hash * 31 + mcap::hash_key(name);
  for (auto [at, end] = thread.fields.equal_range(hash); at != end; ++at) {
    const ThreadState::KnownFields& known = at->second;
    if (known.type == type && std::ranges::equal(known.names, fields)) return known.field_set;
  }

  if (fields.empty()) return invalid_argument("an update names no field");
  const std::vector<std::string> names(fields.begin(), fields.end());
  for (const std::string& name : names) {
    TR_TRY(check_name("field's name", name));
    if (!type->field_names.empty() && std::ranges::count(type->field_names, name) == 0) {
      return invalid_argument(unknown_name("field", name, type->field_names).message());
    }
  }
  const std::set<std::string> sorted(names.begin(), names.end());
  const uint32_t number = registry_.intern(FieldSet(sorted.begin(), sorted.end()));
  thread.fields.emplace(hash, ThreadState::KnownFields{type, names, number});
  return number;
}

// Time.

Status Intake::set_time(std::string_view timeline, TimelineKind kind, Time time) {
  if (!birthplace_.is_this_process()) return {};
  ThreadState& thread = threads_.get();
  for (size_t i = 0; i < thread.timelines.size(); ++i) {
    if (thread.timelines[i]->kind != kind || thread.timelines[i]->name != timeline) continue;
    thread.stamps()[i].time = time;
    return {};
  }
  const Result<const Timeline*> found = find_timeline(timeline, kind);
  if (!found.ok()) return report(found.status());
  if (thread.timelines.size() == Lane::max_stamps) {
    return report(invalid_argument("a thread is on ", Lane::max_stamps, " timelines at most"));
  }
  thread.timelines.push_back(*found);
  thread.stamps().back() = {(*found)->number, time};
  return {};
}

void Intake::reset_time(std::string_view timeline) {
  ThreadState& thread = threads_.get();
  for (size_t i = thread.timelines.size(); i-- > 0;) {
    if (!timeline.empty() && thread.timelines[i]->name != timeline) continue;
    std::ranges::copy(thread.stamps().subspan(i + 1), &thread.stamps()[i]);
    thread.timelines.erase(thread.timelines.begin() + i);
  }
}

Status Intake::set_clock(std::optional<Time> time) {
  if (time && *time < 0) return report(invalid_argument("time_ns is negative: ", *time));
  clock_.set(time);
  return {};
}

// Messages.

Status Intake::log(Declaration& channel, const Payload& payload, const LogOptions& options,
                   const FieldList* fields) {
  if (!is_open(1)) return {};
  ThreadState& thread = threads_.get();
  Call call{payload, options, wall_clock(), when_full_, thread.stamps()};
  if (const Status status = admit(channel, call); !status.ok()) return refuse(channel, status, 1);
  if (fields != nullptr) {
    const Result<uint32_t> found = find_field_set(thread, payload.type, *fields);
    if (!found.ok()) return refuse(channel, found.status(), 1);
    call.field_set = *found;
  }
  if (const Status status = enqueue(thread, call); !status.ok()) return refuse(channel, status, 1);
  return {};
}

Status Intake::log(Declaration& channel, const BatchTimes& times, size_t rows,
                   const std::function<Payload(size_t)>& row) {
  if (!is_open(rows)) return {};
  ThreadState& thread = threads_.get();
  const Time now = wall_clock();
  const auto options_of = [&](size_t index) {
    return times.time_ns.empty() ? LogOptions() : LogOptions{.time_ns = times.time_ns[index]};
  };

  size_t sent = 0;
  const Status status = [&]() -> Status {
    TR_ASSIGN(std::vector<TimelineStamp> stamps, check_times(times, rows));
    for (size_t index = 0; index < rows; ++index) {
      const Payload payload = row(index);
      const LogOptions options = options_of(index);
      Call call{payload, options, now, WhenFull::wait};
      const Status admitted = admit(channel, call);
      if (!admitted.ok()) return within(concat("row ", index), admitted);
    }
    for (; sent < rows; ++sent) {
      const Payload payload = row(sent);
      const LogOptions options = options_of(sent);
      for (size_t i = 0; i < stamps.size(); ++i) stamps[i].time = times.timelines[i].times[sent];
      Call call{payload, options, now, WhenFull::wait, stamps};
      TR_TRY(admit(channel, call));
      TR_TRY(enqueue(thread, call));
    }
    return {};
  }();
  return status.ok() ? Status() : refuse(channel, status, rows - sent);
}

Result<std::vector<TimelineStamp>> Intake::check_times(const BatchTimes& times, size_t rows) {
  if (!times.time_ns.empty()) TR_TRY(check_length("time_ns", times.time_ns.size(), rows));
  if (times.timelines.size() > Lane::max_stamps) {
    return invalid_argument("a batch is on ", Lane::max_stamps, " timelines at most");
  }
  std::vector<TimelineStamp> stamps;
  for (const TimeColumn& column : times.timelines) {
    const std::string what = concat("the timeline ", printable(column.timeline));
    TR_TRY(check_length(what, column.times.size(), rows));
    TR_ASSIGN(const Timeline* timeline, find_timeline(column.timeline, column.kind));
    if (std::ranges::count(stamps, timeline->number, &TimelineStamp::timeline) > 0) {
      return invalid_argument(what, " is given twice");
    }
    stamps.push_back({timeline->number, 0});
  }
  return stamps;
}

Status Intake::clear(std::string_view topic, const ClearOptions& options) {
  if (!is_open(1)) return {};
  ThreadState& thread = threads_.get();
  TR_ASSIGN(const Topic* cleared, find_topic(thread, topic));
  if (!writer_.was_started()) return {};  // There is no sink, and nothing is retained.

  std::string json;
  JsonWriter(json)
      .begin_object()
      .member("topic", topic)
      .member("recursive", options.recursive)
      .member("static", options.is_static)
      .end_object();
  const Payload payload = payload_of(json);
  const Status status = [&]() -> Status {
    const LogOptions when{.time_ns = options.time_ns};
    Call call{payload, when, wall_clock(), when_full_, thread.stamps()};
    TR_TRY(admit(clears_, call));
    call.key =
        std::bit_cast<uint64_t>(ClearTarget{cleared->number, options.recursive, options.is_static});
    return enqueue(thread, call);
  }();
  return status.ok() ? Status() : refuse(clears_, status, 1);
}

Status Intake::admit(Declaration& channel, Call& call) {
  const Payload& payload = call.payload;
  const LogOptions& options = call.options;
  const std::optional<Time> own_time = options.time_ns ? options.time_ns : clock_.as_set();
  call.has_own_time = own_time.has_value();
  call.log_time = own_time.value_or(call.now);
  // MCAP's times have no sign.
  if (call.log_time < 0) [[unlikely]] {
    return invalid_argument("time_ns is negative: ", call.log_time);
  }
  if (const Time time = options.publish_time_ns.value_or(0); time < 0) [[unlikely]] {
    return invalid_argument("publish_time_ns is negative: ", time);
  }
  if (payload.check != nullptr) TR_TRY(payload.check(payload.message));

  const bool is_static = options.is_static || channel.options.is_static;
  call.stream = channel.find_stream(payload.type, is_static);
  if (call.stream == nullptr) [[unlikely]] {
    TR_ASSIGN(call.stream, registry_.stream(channel, payload.type, is_static));
  }
  call.key = key_of(*call.stream, payload, options);
  return {};
}

Status Intake::enqueue(ThreadState& thread, const Call& call) {
  if (thread.is_encoding) [[unlikely]] {
    return invalid_argument("logged while encoding another message");
  }
  if (!thread.lane || thread.lane->is_outdated.load(std::memory_order_relaxed)) [[unlikely]] {
    TR_TRY(open_lane(thread));
  }
  const Raised encoding(thread.is_encoding);

  const Payload& payload = call.payload;
  const mcap::ChannelSpec& spec = call.stream->spec;
  const size_t size = payload.size(payload.message, call.log_time);
  if (size > mcap::max_payload_size) [[unlikely]] {
    return invalid_argument("a message of ", size, " bytes is above the limit of ",
                            mcap::max_payload_size);
  }
  const bool is_precious = spec.role != mcap::Role::temporal || spec.carry.latch > 0;
  Lane& lane = *thread.lane;
  // Before the stores to the ring, for which its atomic instruction would wait.
  Time order = order_.next(call.now);
  while (!lane.reserve(call.stamps, size, is_precious ? Priority::high : Priority::ordinary)) {
    if (!wait_for_room(call.when_full)) {
      ++call.stream->declaration.topic.unrecorded_drops;
      errors_.count_drops(1);
      return {};
    }
    // Unless another call came between, the number is still the newest, and need not be stored.
    if (order_.last() != order) order = order_.next(call.now);
  }

  FrameHeader& header = lane.header();
  header.order = order;
  header.log_time = call.log_time;
  header.publish_time = call.options.publish_time_ns.value_or(call.log_time);
  header.lifetime = payload.lifetime_ns;
  header.key = call.key;
  header.stream = spec.number;
  header.field_set = call.field_set;
  header.has_own_time = call.has_own_time ? 1 : 0;
  payload.write(payload.message, call.log_time, {lane.payload(), size});
  lane.publish();
  if (lane.is_filling_up() || writer_.is_dozing()) writer_.wake();
  return {};
}

Status Intake::open_lane(ThreadState& thread) {
  TR_TRY(writer_.start());
  TR_ASSIGN(auto lane, registry_.occupy_lane(ring_bytes_));
  if (thread.lane) thread.lane->is_vacant = true;
  thread.lane = std::move(lane);
  return {};
}

bool Intake::wait_for_room(WhenFull when_full) {
  writer_.wake();
  if (when_full == WhenFull::drop || closed_ || CallbackScope::is_active(errors_) ||
      held_up_subscribers > 0)
    return false;
  wait_hook_([] { std::this_thread::sleep_for(full_ring_pause); });
  return true;
}

// Errors.

bool Intake::is_open(size_t rows) {
  if (closed_.load(std::memory_order_relaxed)) return false;
  if (birthplace_.is_this_process()) [[likely]] {
    return true;
  }
  errors_.count_drops(rows);
  if (!warned_of_fork_.exchange(true)) print_error(inherited_recording_error());
  return false;
}

Status Intake::refuse(Declaration& channel, const Status& error, size_t rows) {
  if (!caller_raises_errors_ || error.code() != StatusCode::invalid_argument) {
    channel.topic.unrecorded_drops += rows;
    errors_.count_drops(rows);
    writer_.end_doze();
  }
  return report(within(printable(channel.topic.name), error));
}

Status Intake::report(Status error) {
  const bool is_raised = caller_raises_errors_ && error.code() == StatusCode::invalid_argument;
  if (!is_raised && birthplace_.is_this_process()) errors_.report(error);
  return error;
}

}  // namespace tailrace::detail
