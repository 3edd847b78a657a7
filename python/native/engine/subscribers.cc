// The GIL is the lock of these subscribers, neither of which waits while it hears of events.

#include "base/errors.h"
#include "native/engine/classes.h"

namespace tailrace::python {
namespace {

using Batch = Owned<EventBatch>;
using Tree = Owned<std::shared_ptr<TopicTree>>;

/// It has no store to ask what a timeline's values mean, and so learns that from the chunks.
struct Histograms {
  void on_events(const EventBatch& batch) {
    counts->on_events(batch);
    for (const Event& event : batch.events) {
      if (event.kind != EventKind::chunk_added) continue;
      for (const TimelineBounds& bounds : event.chunk.timelines()) kinds[bounds.name] = bounds.kind;
    }
  }

  Result<TimelineKind> kind_of(const std::string& timeline) const {
    if (const auto found = kinds.find(timeline); found != kinds.end()) return found->second;
    return not_found("no row has been on the timeline \"", printable(timeline), '"');
  }

  std::shared_ptr<TimeHistograms> counts = std::make_shared<TimeHistograms>();
  std::map<std::string, TimelineKind> kinds;
};

nb::object histogram(const Owned<Histograms>& self, const nb::dict& arguments) {
  const Histograms& histograms = self.get();
  const TimeHistograms::Selection selection = histograms.counts->select(histogram_options(
      arguments,
      [&](const std::string& timeline, const auto&...) { return histograms.kind_of(timeline); }));
  return plain(answer_of(in_engine([&] { return selection.count(); })));
}

}  // namespace

void define_subscribers(nb::module_& module) {
  nb::class_<Tree>(module, "TopicTree")
      .def("__init__", [](Tree* self) { new (self) Tree(std::make_shared<TopicTree>()); })
      .def("on_events",
           [](const Tree& self, const Batch& batch) { self.get()->on_events(batch.get()); })
      .def("recordings", [](const Tree& self) { return plain(self.get()->recordings()); });

  using Self = Owned<Histograms>;
  nb::class_<Self>(module, "TimeHistograms")
      .def("__init__", [](Self* self) { new (self) Self(Histograms()); })
      .def("on_events",
           [](const Self& self, const Batch& batch) { self.get().on_events(batch.get()); })
      .def("histogram", histogram);
}

}  // namespace tailrace::python
