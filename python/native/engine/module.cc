// tailrace._engine, whose types are in _engine.pyi. Only the package calls it.

#include "base/topic_path.h"
#include "native/engine/classes.h"
#include "native/helpers.h"

namespace tailrace::python {
namespace {

void define_module(nb::module_& module) {
  // A daemon thread may still hold a database at exit, which is no leak.
  nb::set_leak_warnings(false);
  const nb::module_ times = nb::module_::import_("tailrace._times");
  helpers.duration_ns = nb::object(times.attr("duration_ns")).release();
  helpers.timestamp_ns = nb::object(times.attr("timestamp_ns")).release();
  prepare_calls();
  define_events(module);
  define_hub(module);
  define_database(module);
  define_subscribers(module);
  module.def("is_in_subtree", [](nb::handle topic, nb::handle root) {
    return is_in_subtree(to_text(topic, "topic"), to_text(root, "root"));
  });
}

}  // namespace
}  // namespace tailrace::python

NB_MODULE(_engine, module) { tailrace::python::define_module(module); }
