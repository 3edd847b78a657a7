#include "native/engine/options.h"

#include <set>

#include "base/errors.h"
#include "base/time.h"
#include "store/handles.h"
#include "store/store.h"

namespace tailrace::python {
namespace {

/// What a call is about, which decides how its times are read.
class Subject {
 public:
  Subject(const nb::dict& arguments, const FindKind& find)
      : topic(optional_name(arguments, "topic")),
        recording(arguments.contains("recording") ? optional_name(arguments, "recording") : ""),
        timeline(to_text(arguments["timeline"], "timeline")),
        arguments_(arguments),
        find_(find) {}

  /// An integer is the timeline's own, as in answers and on the command line.
  std::optional<Time> time(const char* name) const {
    const nb::object value = arguments_[name];
    if (value.is_none()) return std::nullopt;
    // numpy's timedelta64 is one of its integers too, but has no __index__.
    if (PyIndex_Check(value.ptr()) != 0) return to_int64(value, name);
    const TimelineKind kind = is_built_in_timeline(timeline)
                                  ? TimelineKind::timestamp
                                  : value_of(find_(timeline, topic, recording));
    if (kind == TimelineKind::sequence) return to_int64(value, name);
    return kind == TimelineKind::duration ? to_duration(value, name).count()
                                          : to_timestamp(value, name).time_since_epoch().count();
  }

  const std::string topic;
  const std::string recording;
  const std::string timeline;

 private:
  const nb::dict& arguments_;
  const FindKind& find_;
};

}  // namespace

Result<TimelineKind> find_kind(const std::vector<Store>& stores, const std::string& timeline,
                               const std::string& topic, const std::string& recording) {
  std::set<TimelineKind> of_topic;
  std::set<TimelineKind> of_others;
  std::set<std::string> known(built_in_timelines.begin(), built_in_timelines.end());
  for (const Store& store : stores) {
    if (store.id() == 0) continue;
    const store::SnapshotPtr snapshot = detail::Handles::unwrap(store)->snapshot();
    known.insert(snapshot->user_timelines->begin(), snapshot->user_timelines->end());
    if (!recording.empty() && snapshot->info.id != recording) continue;
    for (const auto& [name, content] : snapshot->topics) {
      if (const auto found = content->timelines.find(timeline); found != content->timelines.end())
        (name == topic ? of_topic : of_others).insert(found->second.kind);
    }
  }
  const std::set<TimelineKind>& kinds = of_topic.empty() ? of_others : of_topic;
  if (kinds.size() == 1) return *kinds.begin();
  if (!known.contains(timeline))
    return unknown_name("timeline", timeline, {known.begin(), known.end()});
  return invalid_argument("the timeline \"", printable(timeline), "\" has ",
                          kinds.empty() ? "no row here to tell its kind" : "several kinds here",
                          ", so give its times as integers");
}

std::string optional_name(const nb::dict& arguments, const char* name) {
  const nb::object value = arguments[name];
  if (value.is_none()) return "";
  const std::string_view text = to_text(value, name);
  if (text.empty()) raise_value_error(name, " is empty");
  return std::string(text);
}

OpenOptions open_options(const nb::dict& arguments) {
  OpenOptions options{
      .follow = to_bool(arguments["follow"], "follow"),
      .limit_whole_process = to_bool(arguments["limit_whole_process"], "limit_whole_process")};
  const nb::object limit = arguments["memory_limit"];
  if (limit.is_none() || PyUnicode_Check(limit.ptr())) {
    options.memory_limit = optional_name(arguments, "memory_limit");
  } else if (PyIndex_Check(limit.ptr()) != 0) {
    options.memory_limit = std::to_string(to_count(limit, "memory_limit"));
  } else {
    refuse_type(limit, "memory_limit", R"(an integer, or text such as "1GiB" or "25%")");
  }
  if (const nb::object labels = arguments["labels"]; !labels.is_none())
    options.labels = to_text_map(labels, "labels");
  options.msg_paths = to_texts(arguments["msg_paths"], "msg_paths");
  options.time_column = optional_name(arguments, "time_column");
  options.time_unit = optional_name(arguments, "time_unit");
  options.date_order = optional_name(arguments, "date_order");
  options.decimal_mark = optional_name(arguments, "decimal_mark");
  options.latch = to_optional(to_texts, arguments["latch"], "latch");
  options.listen = to_duration(arguments["listen"], "listen");
  options.project = optional_name(arguments, "project");
  return options;
}

SubscribeOptions subscribe_options(const nb::dict& arguments) {
  return {.replay = to_bool(arguments["replay"], "replay"),
          .backlog_bytes = to_optional(to_count, arguments["backlog_bytes"], "backlog_bytes"),
          // The package has reported it, with its traceback.
          .on_error = [](const Status&) {}};
}

AtOptions at_options(const nb::dict& arguments, const FindKind& find) {
  const Subject subject(arguments, find);
  return {subject.timeline, subject.time("at").value_or(max_time), subject.recording};
}

RangeOptions range_options(const nb::dict& arguments, const FindKind& find) {
  const Subject subject(arguments, find);
  return {
      .timeline = subject.timeline,
      .start = subject.time("start").value_or(min_time),
      .end = subject.time("end").value_or(max_time),
      .fields =
          to_optional(to_texts, arguments["fields"], "fields").value_or(std::vector<std::string>()),
      .recording = subject.recording};
}

HistogramOptions histogram_options(const nb::dict& arguments, const FindKind& find) {
  const Subject subject(arguments, find);
  return {.topic = subject.topic,
          .recursive = to_bool(arguments["recursive"], "recursive"),
          .timeline = subject.timeline,
          .start = subject.time("start"),
          .end = subject.time("end"),
          .buckets = to_int64(arguments["buckets"], "buckets"),
          .exact = to_bool(arguments["exact"], "exact"),
          .recording = subject.recording};
}

DropOptions drop_options(const nb::dict& arguments, const FindKind& find) {
  const Subject subject(arguments, find);
  return {.topic = subject.topic,
          .recursive = to_bool(arguments["recursive"], "recursive"),
          .start = subject.time("start"),
          .end = subject.time("end"),
          .timeline = subject.timeline,
          .recording = subject.recording};
}

}  // namespace tailrace::python
