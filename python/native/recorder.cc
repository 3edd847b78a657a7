#include "native/recorder.h"

#include <utility>

#include "log/access.h"
#include "native/log_calls.h"
#include "native/options.h"
#include "native/python_sink.h"
#include "native/sink_capsule.h"

namespace tailrace::python {
namespace {

Retain retain_of(const nb::dict& arguments) {
  return to_bool(arguments["retain"], "retain") ? Retain::yes : Retain::no;
}

}  // namespace

Recorder::Recorder(const nb::dict& arguments) {
  const std::string_view name = to_text(arguments["name"], "name");
  RecordingOptions options = recording_options(arguments);
  if (const nb::object on_error = arguments["on_error"]; !on_error.is_none()) {
    if (PyCallable_Check(on_error.ptr()) == 0) refuse_type(on_error, "on_error", "callable");
    options.on_error = [callback = keep_callback(on_error)](const Status& error) {
      std::ignore = callback->run([&](nb::handle function) {
        function(exception_of(error));
        return Status();
      });
    };
  }
  const GilRelease release;
  recording_ = std::make_unique<Recording>(name, std::move(options));
  detail::Access::adapt_to_binding(*recording_, [](void (*wait)()) {
    const GilRelease while_waiting;
    wait();
  });
}

Recorder::~Recorder() {
  {
    const GilRelease release;
    recording_.reset();
  }
  release_callbacks();
}

detail::Inlet& Recorder::inlet(nb::handle topic) {
  return *value_of(detail::Access::find(*recording_, to_text(topic, "topic")));
}

uint64_t Recorder::save(const nb::bytes& path, const nb::dict& arguments) {
  const std::string name(path.c_str(), path.size());
  const FileOptions options = file_options(arguments);
  const SinkOptions content = sink_options(arguments);
  return static_cast<uint64_t>(
      value_of(without_gil([&] { return recording_->save(name, options, content); })));
}

uint64_t Recorder::add_sink(nb::handle courier, const nb::dict& arguments) {
  const SinkOptions content = sink_options(arguments);
  const std::shared_ptr<Callback> callback = keep_callback(courier);
  const Result<SinkId> sink = without_gil([&] {
    return recording_->add_sink(std::make_shared<PythonSink>(callback, lost_by_sinks_), content);
  });
  if (!sink.ok()) callback->release();
  return static_cast<uint64_t>(value_of(sink));
}

uint64_t Recorder::add_native_sink(nb::handle capsule, const nb::dict& arguments) {
  const SinkOptions content = sink_options(arguments);
  const auto* sink =
      static_cast<std::shared_ptr<Sink>*>(PyCapsule_GetPointer(capsule.ptr(), sink_capsule_name));
  if (!sink) nb::raise_python_error();
  return static_cast<uint64_t>(
      value_of(without_gil([&] { return recording_->add_sink(*sink, content); })));
}

void Recorder::remove_sink(nb::handle sink) {
  const SinkId id{to_count(sink, "sink_id")};
  check(without_gil([&] { return recording_->remove_sink(id); }));
}

Channel Recorder::channel(const nb::dict& arguments) {
  const std::string_view topic = to_text(arguments["topic"], "topic");
  const ChannelOptions options = channel_options(arguments);
  return value_of(without_gil([&] { return recording_->channel(topic, options); }));
}

Channel Recorder::default_channel(nb::handle topic) {
  // It owns nothing: the Python channel keeps the recording alive.
  return detail::Access::channel({std::shared_ptr<void>(), &inlet(topic)});
}

void Recorder::clear(const nb::dict& arguments) {
  const ClearOptions options{.recursive = to_bool(arguments["recursive"], "recursive"),
                             .is_static = to_bool(arguments["static"], "static"),
                             .time_ns = to_optional(to_int64, arguments["time_ns"], "time_ns")};
  check_call(recording_->clear(to_text(arguments["topic"], "topic"), options));
}

void Recorder::set_time(nb::handle timeline, nb::handle sequence, nb::handle duration,
                        nb::handle timestamp) {
  const std::string_view name = to_text(timeline, "timeline");
  if (std::ranges::count(std::array{sequence.ptr(), duration.ptr(), timestamp.ptr()}, Py_None) !=
      2) {
    raise_type_error("set_time takes exactly one of sequence, duration and timestamp");
  }
  if (!sequence.is_none()) {
    check_call(recording_->set_time(name, to_int64(sequence, "sequence")));
  } else if (!duration.is_none()) {
    check_call(recording_->set_time(name, to_duration(duration, "duration")));
  } else {
    check_call(recording_->set_time(name, to_timestamp(timestamp, "timestamp")));
  }
}

void Recorder::set_clock(nb::handle time_ns) {
  check_call(recording_->set_clock(to_optional(to_int64, time_ns, "time_ns")));
}

void Recorder::reset_time(nb::handle timeline) {
  recording_->reset_time(to_optional(to_text, timeline, "timeline").value_or(""));
}

void Recorder::attach(const nb::dict& arguments) {
  Attachment attachment{.name = std::string(to_text(arguments["name"], "name")),
                        .media_type = std::string(to_text(arguments["media_type"], "media_type")),
                        .data = to_data(arguments["data"], "data")};
  const Retain retain = retain_of(arguments);
  check(without_gil([&] { return recording_->attach(std::move(attachment), retain); }));
}

void Recorder::add_metadata(const nb::dict& arguments) {
  Metadata metadata{.name = std::string(to_text(arguments["name"], "name")),
                    .values = to_text_map(arguments["values"], "values")};
  const Retain retain = retain_of(arguments);
  check(without_gil([&] { return recording_->add_metadata(std::move(metadata), retain); }));
}

void Recorder::flush() {
  check(without_gil([&] { return recording_->flush(); }));
}

void Recorder::close() {
  check(without_gil([&] { return recording_->close(); }));
}

uint64_t Recorder::dropped() const { return recording_->dropped() + *lost_by_sinks_; }

int Recorder::traverse(visitproc visit, void* arg) const {
  for (const std::shared_ptr<Callback>& callback : callbacks_) Py_VISIT(callback->target());
  return 0;
}

void Recorder::release_callbacks() {
  for (const auto& callback : std::exchange(callbacks_, {})) callback->release();
}

std::shared_ptr<Callback> Recorder::keep_callback(nb::handle target) {
  std::erase_if(callbacks_, [](const auto& callback) { return !callback->target(); });
  return callbacks_.emplace_back(std::make_shared<Callback>(target));
}

}  // namespace tailrace::python
