#include "native/engine/classes.h"
#include "native/sink_capsule.h"

namespace tailrace::python {
namespace {

using Self = Owned<Database>;

Self open(const nb::list& paths, const Owned<Hub>& hub, const nb::dict& arguments) {
  std::vector<std::string> sources;
  for (const nb::handle path : paths) {
    const auto bytes = nb::cast<nb::bytes>(path);
    sources.emplace_back(bytes.c_str(), bytes.size());
  }
  OpenOptions options = open_options(arguments);
  options.hub = hub.get();
  return Self(answer_of(in_engine([&] { return Database::open(sources, options); })));
}

nb::object sql(const Self& self, const nb::dict& arguments) {
  const Database& database = self.get();
  const std::string text(to_text(arguments["text"], "text"));
  Result<Table> table = Table();
  run_stoppably([&](const std::stop_token& stop) { table = database.sql(text, stop); });
  return plain(answer_of(std::move(table)));
}

nb::capsule sink(const Self& self) {
  using Shared = std::shared_ptr<Sink>;
  return {new Shared(in_engine([&] { return self.get().sink(); })), sink_capsule_name,
          [](void* shared) noexcept { delete static_cast<Shared*>(shared); }};
}

nb::object histogram(const Self& self, const nb::dict& arguments) {
  const HistogramOptions options = histogram_options(arguments, kinds_in(self.get()));
  return plain(answer_of(in_engine([&] { return self.get().histogram(options); })));
}

uint64_t drop(const Self& self, const nb::dict& arguments) {
  const DropOptions options = drop_options(arguments, kinds_in(self.get()));
  return answer_of(in_engine([&] { return self.get().drop(options); }));
}

}  // namespace

void define_database(nb::module_& module) {
  nb::class_<Self> type(module, "Database");
  define_queries(type);
  define_subscribing(type);
  define_metrics(type);
  const auto define_report = [&](const char* name, auto report) {
    type.def(name, [report](const Self& self) {
      return plain(in_engine([&] { return (self.get().*report)(); }));
    });
  };
  define_report("recordings", &Database::recordings);
  define_report("statistics", &Database::statistics);
  define_report("problems", &Database::problems);
  type.def_static("open", open)
      .def("is_inherited", &Self::is_inherited)
      .def("sql", sql)
      .def("sink", sink)
      .def("histogram", histogram)
      .def("drop", drop)
      .def("close", [](const Self& self) { check(in_engine([&] { return self.get().close(); })); });
}

}  // namespace tailrace::python
