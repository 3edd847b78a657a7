// tailrace._native, whose types are in _native.pyi. The calls of the hot path come straight here;
// the others come through the Python subclasses.

#include "log/access.h"
#include "native/builtins.h"
#include "native/forward.h"
#include "native/helpers.h"
#include "native/log_calls.h"
#include "native/recorder.h"
#include "native/serving.h"

namespace tailrace::python {
namespace {

using namespace nb::literals;
using detail::Access;
using nb::handle;

void import_helpers() {
  const auto find = [](const char* module, const char* name) {
    return nb::object(nb::module_::import_(module).attr(name)).release();
  };
  helpers = {.as_array = find("tailrace._arrays", "as_array"),
             .as_colors = find("tailrace._arrays", "as_colors"),
             .as_plain_value = find("tailrace._classes", "as_plain_value"),
             .classify = find("tailrace._classes", "classify"),
             .describe = find("tailrace._classes", "describe"),
             .duration_ns = find("tailrace._times", "duration_ns"),
             .timestamp_ns = find("tailrace._times", "timestamp_ns")};
}

detail::Inlet& inlet_of(const Channel& channel) { return Access::inlet(channel); }
detail::Inlet& inlet_of(Recorder& recorder, handle topic) { return recorder.inlet(topic); }

/// Defines log() and update(). A recording's take a `Topic` first, which `topic` names.
template <typename... Topic, typename Self>
void define_log_calls(nb::class_<Self>& type, const auto&... topic) {
  const auto define = [&](const char* name, auto function, const char* doc, const auto&... fields) {
    type.def(name, function, topic..., "message"_a.none(), fields..., nb::kw_only(),
             "static"_a.none() = false, "time_ns"_a = nb::none(), "publish_time_ns"_a = nb::none(),
             "key"_a = nb::none(), "keyframe"_a.none() = false, doc);
  };
  define(
      "log",
      [](Self& self, Topic... where, handle message, handle is_static, handle time_ns,
         handle publish_time_ns, handle key, handle is_keyframe) {
        log(inlet_of(self, where...),
            {message, is_static, time_ns, publish_time_ns, key, is_keyframe});
      },
      "Logs a whole row.");
  define(
      "update",
      [](Self& self, Topic... where, handle message, handle fields, handle is_static,
         handle time_ns, handle publish_time_ns, handle key, handle is_keyframe) {
        update(inlet_of(self, where...),
               {message, is_static, time_ns, publish_time_ns, key, is_keyframe}, fields);
      },
      "Logs a row that writes only `fields`: by default, a dict's keys.", "fields"_a = nb::none());
  type.def(
      "has_sinks", [](Self& self, Topic... where) { return inlet_of(self, where...).is_wanted(); },
      topic..., "Whether log() has an effect: a sink takes the topic, or the channel retains.");
}

void define_channel(nb::module_& module) {
  nb::class_<Channel> type(module, "Inlet");
  type.def(nb::init<const Channel&>())
      .def("_send_columns", send_columns, "rows"_a, "time_ns"_a.none(), "timelines"_a);
  define_log_calls(type);
}

int traverse_recorder(PyObject* self, visitproc visit, void* arg) {
  Py_VISIT(Py_TYPE(self));
  return nb::inst_ready(self) ? nb::inst_ptr<Recorder>(self)->traverse(visit, arg) : 0;
}

int clear_recorder(PyObject* self) {
  if (nb::inst_ready(self)) nb::inst_ptr<Recorder>(self)->release_callbacks();
  return 0;
}

void define_recorder(nb::module_& module) {
  static const auto slots = std::to_array<PyType_Slot>({
      {Py_tp_traverse, reinterpret_cast<void*>(traverse_recorder)},
      {Py_tp_clear, reinterpret_cast<void*>(clear_recorder)},
      {0, nullptr},
  });
  nb::class_<Recorder> type(module, "Recorder", nb::type_slots(slots.data()));
  type.def(nb::init<const nb::dict&>())
      .def_prop_ro(
          "id", [](Recorder& self) { return to_python(self.recording().id()); },
          "Programs that give the same id write one recording.")
      .def_prop_ro("dropped", &Recorder::dropped, "How many messages a full ring or a sink lost.")
      .def("set_time", &Recorder::set_time, "timeline"_a.none(), nb::kw_only(),
           "sequence"_a = nb::none(), "duration"_a = nb::none(), "timestamp"_a = nb::none(),
           "Puts this thread's later messages at a point on a timeline of your own.")
      .def("reset_time", &Recorder::reset_time, "timeline"_a = nb::none(),
           "Takes this thread's later messages off that timeline, or off all of them.")
      .def("set_clock", &Recorder::set_clock, "time_ns"_a.none(),
           "Stops the recording's clock at this time, for all threads. None is the wall clock.")
      .def("_save", &Recorder::save)
      .def("_add_sink", &Recorder::add_sink)
      .def("_add_native_sink", &Recorder::add_native_sink)
      .def("_remove_sink", &Recorder::remove_sink, "sink_id"_a.none())
      .def("_channel", &Recorder::channel)
      .def("_default_channel", &Recorder::default_channel, "topic"_a.none())
      .def("_clear", &Recorder::clear)
      .def("_attach", &Recorder::attach)
      .def("_add_metadata", &Recorder::add_metadata)
      .def("_flush", &Recorder::flush)
      .def("_close", &Recorder::close);
  define_log_calls<handle>(type, "topic"_a.none());
}

nb::list frame_timestamps(handle video) {
  if (!nb::hasattr(video, "contents")) refuse_type(video, "video", "an AssetVideo");
  Loans loans;
  const AssetVideo asset{loans.bytes(video.attr("contents"), {"AssetVideo", "contents"})};
  nb::list times;
  for (const int64_t time : value_of(frame_timestamps_ns(asset))) times.append(time);
  return times;
}

void define_module(nb::module_& module) {
  // A daemon thread may still hold a recording at exit, which is no leak.
  nb::set_leak_warnings(false);
  import_helpers();
  define_channel(module);
  define_recorder(module);
#ifdef TAILRACE_HAS_LIVE
  define_serving(module);
#endif
  module.attr("__version__") = TAILRACE_VERSION;
  module.def("frame_timestamps_ns", frame_timestamps, "video"_a.none(),
             "When each frame of an AssetVideo is shown, in rising order.");
  module.def("forward", forward);
  module.def("is_in_callback", is_in_callback);
  module.def("end_callbacks", end_callbacks);
  module.def("forget_running_callbacks", forget_running_callbacks);
}

}  // namespace
}  // namespace tailrace::python

NB_MODULE(_native, module) { tailrace::python::define_module(module); }
