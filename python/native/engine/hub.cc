#include "native/engine/classes.h"

namespace tailrace::python {
namespace {

using Batch = Owned<EventBatch>;
using OwnedInbox = Owned<std::shared_ptr<Inbox>>;

nb::object take(const OwnedInbox& self, bool has_last_failed) {
  // Not in_engine(), since the exit must not wait for this.
  Handoff& handoff = *self.get()->handoff;
  std::optional<EventBatch> batch = without_gil([&] { return handoff.take(has_last_failed); });
  return batch ? nb::cast(Batch(*std::move(batch))) : nb::none();
}

void wait(const OwnedInbox& self, nb::handle timeout) {
  // The engine's wait cannot be stopped, so Ctrl-C and the timeout leave it to its thread.
  await(in_background([inbox = self.get()] { inbox->subscription.wait(); }),
        to_optional(to_duration, timeout, "timeout"));
}

void define_inbox(nb::module_& module) {
  using Self = OwnedInbox;
  nb::class_<Self>(module, "Inbox")
      .def("is_inherited", &Self::is_inherited)
      .def("take", take)
      .def("wait", wait, nb::arg("timeout").none())
      .def("feed",
           [](const Self& self, const Batch& batch) {
             in_engine([&] { self.get()->subscription.feed(batch.get()); });
           })
      .def("end", [](const Self& self) { in_engine([&] { self.get()->end(); }); })
      .def("end_when_heard",
           [](const Self& self) {
             in_background([inbox = self.get()] {
               inbox->subscription.wait();
               inbox->end();
             });
           })
      .def("statistics", [](const Self& self) {
        return plain(in_engine([&] { return self.get()->subscription.statistics(); }));
      });
}

}  // namespace

void define_hub(nb::module_& module) {
  using Self = Owned<Hub>;
  define_inbox(module);
  nb::class_<Self> type(module, "Hub");
  define_subscribing(type);
  type.def("__init__", [](Self* self) { new (self) Self(Hub()); })
      .def("feed", [](const Self& self,
                      const Batch& batch) { in_engine([&] { self.get().feed(batch.get()); }); })
      .def("subscribers", [](const Self& self) {
        return plain(in_engine([&] { return self.get().subscribers(); }));
      });
}

}  // namespace tailrace::python
