#include "native/serving.h"

#include "native/options.h"
#include "native/recorder.h"

namespace tailrace::python {
namespace {

using namespace nb::literals;

constexpr auto levels = std::to_array<std::string_view>({"info", "warning", "error"});

Server serve(Recorder& recorder, const nb::dict& arguments) {
  const ServeOptions options = serve_options(arguments);
  const SinkOptions content = sink_options(arguments);
  return value_of(without_gil([&] { return recorder.recording().serve(options, content); }));
}

nb::tuple spawn(Recorder& recorder, const nb::dict& arguments) {
  const SpawnOptions options = spawn_options(arguments);
  const SinkOptions content = sink_options(arguments);
  const Viewer viewer =
      value_of(without_gil([&] { return recorder.recording().spawn(options, content); }));
  return nb::make_tuple(to_python(viewer.url), viewer.process_id, viewer.server);
}

void send_status(const Server& server, const nb::dict& arguments) {
  const auto level = to_enum<StatusLevel, levels>(arguments["level"], "level");
  const std::string_view text = to_text(arguments["text"], "text");
  const std::string_view id = to_optional(to_text, arguments["id"], "id").value_or("");
  check(without_gil([&] { return server.send_status(level, text, id); }));
}

/// A member that takes one text.
auto calling(Status (Server::*member)(std::string_view) const, const char* name) {
  return [=](const Server& server, nb::handle argument) {
    const std::string_view text = to_text(argument, name);
    check(without_gil([&] { return std::invoke(member, server, text); }));
  };
}

}  // namespace

void define_serving(nb::module_& module) {
  nb::class_<Server>(module, "ServerHandle")
      .def("port", &Server::port)
      .def("url", [](const Server& server) { return to_python(server.url()); })
      .def("clients", &Server::clients)
      .def("dropped", &Server::dropped)
      .def("send_status", send_status)
      .def("remove_status", calling(&Server::remove_status, "id"), "id"_a.none())
      .def("unadvertise", calling(&Server::unadvertise, "topic"), "topic"_a.none())
      .def("close",
           [](const Server& server) { check(without_gil([&] { return server.close(); })); });
  module.def("serve", serve);
  module.def("spawn", spawn);
}

}  // namespace tailrace::python
