#include <array>

#include "native/engine/classes.h"

namespace tailrace::python {
namespace {

using namespace nb::literals;
using Batch = Owned<EventBatch>;

std::string text_in(nb::handle object, const char* name) {
  return std::string(to_text(object.attr(name), name));
}

/// C++ tells channels apart by their address, and Python by their value.
std::shared_ptr<const ChannelFormat> to_channel(nb::handle channel) {
  // Under the GIL.
  static std::map<std::array<std::string, 3>, std::weak_ptr<const ChannelFormat>> in_use;
  const std::array texts = {text_in(channel, "topic"), text_in(channel, "schema_name"),
                            text_in(channel, "encoding")};
  if (auto known = in_use[texts].lock()) return known;
  std::erase_if(in_use, [](const auto& entry) { return entry.second.expired(); });
  auto made = std::make_shared<const ChannelFormat>(ChannelFormat{texts[0], texts[1], texts[2]});
  in_use[texts] = made;
  return made;
}

uint64_t to_uint64(nb::handle value, const Name& name) {
  uint64_t number = 0;
  return nb::try_cast(value, number) ? number : to_count(value, name);
}

std::shared_ptr<const Clear> to_clear(nb::handle clear) {
  const nb::object id = clear.attr("id");
  Clear made{.topic = text_in(clear, "topic"),
             .recursive = to_bool(clear.attr("recursive"), "recursive"),
             .id = {to_int64(id.attr("order"), "order"), to_uint64(id.attr("origin"), "origin"),
                    to_uint64(id.attr("position"), "position")}};
  const nb::object times = clear.attr("times_ns");
  if (!nb::isinstance<nb::dict>(times)) refuse_type(times, "times_ns", "a dict");
  for (const auto [timeline, time] : nb::borrow<nb::dict>(times)) {
    made.times.emplace(to_text(timeline, "each key of times_ns"), to_int64(time, "times_ns"));
  }
  return std::make_shared<const Clear>(std::move(made));
}

/// The package has checked the name.
template <typename Enum>
Enum named(const std::string& name) {
  for (uint8_t number = 0;; ++number) {
    if (name_of(Enum{number}) == name) return Enum{number};
  }
}

Event to_event(nb::handle event) {
  Event made{.number = to_uint64(event.attr("number"), "number"),
             .kind = named<EventKind>(text_in(event, "kind")),
             .reason = named<Reason>(text_in(event, "reason"))};
  if (const nb::object chunk = event.attr("chunk"); !chunk.is_none())
    made.chunk = nb::cast<const Owned<Chunk>&>(chunk.attr("_handle")).get();
  if (const nb::object channel = event.attr("channel"); !channel.is_none())
    made.channel = to_channel(channel);
  if (const nb::object clear = event.attr("clear"); !clear.is_none()) made.clear = to_clear(clear);
  return made;
}

Batch make_batch(const nb::tuple& events, nb::handle recording, const Owned<Store>& store) {
  EventBatch batch{.store = store.get(),
                   .recording = {text_in(recording, "id"), text_in(recording, "name"),
                                 to_text_map(recording.attr("labels"), "labels")}};
  for (const nb::handle event : events) batch.events.push_back(to_event(event));
  return Batch(std::move(batch));
}

nb::list list_events(const Batch& batch) {
  nb::list events;
  for (const Event& event : batch.get().events) {
    const nb::object chunk = event.chunk ? nb::cast(Owned(event.chunk)) : nb::none();
    events.append(nb::make_tuple(event.number, plain(name_of(event.kind)),
                                 plain(name_of(event.reason)), chunk, plain(event.channel),
                                 plain(event.clear)));
  }
  return events;
}

Owned<Chunk> chunk_from_json(const nb::dict& arguments) {
  const std::string topic(to_text(arguments["topic"], "topic"));
  std::vector<JsonRow> rows;
  for (const nb::handle row : nb::object(arguments["texts"])) {
    rows.push_back({to_int64(row[0], "each row's time"), std::string(to_text(row[1], "each row"))});
  }
  return Owned(answer_of(in_engine([&] { return Chunk::from_json(topic, rows); })));
}

nb::object read_chunk(const Owned<Chunk>& self, nb::handle fields) {
  const auto names = to_optional(to_texts, fields, "fields").value_or(std::vector<std::string>());
  return plain(answer_of(in_engine([&] { return self.get().read(names); })));
}

/// Defines a method that takes nothing, and does not wait.
template <typename T>
void define_getter(nb::class_<Owned<T>>& type, const char* name, auto getter) {
  type.def(name, [getter](const Owned<T>& self) { return plain(std::invoke(getter, self.get())); });
}

void define_chunk(nb::module_& module) {
  nb::class_<Owned<Chunk>> type(module, "Chunk");
  type.def_static("from_json", chunk_from_json).def("read", read_chunk, "fields"_a.none());
  define_getter(type, "id", &Chunk::id);
  define_getter(type, "topic", &Chunk::topic);
  define_getter(type, "row_count", &Chunk::row_count);
  define_getter(type, "bytes", &Chunk::bytes);
  define_getter(type, "is_static", &Chunk::is_static);
  define_getter(type, "is_live", &Chunk::is_live);
  define_getter(type, "timelines", &Chunk::timelines);
}

void define_store(nb::module_& module) {
  using Self = Owned<Store>;
  nb::class_<Self> type(module, "Store");
  define_queries(type);
  define_getter(type, "id", &Store::id);
  define_getter(type, "recording", &Store::recording);
  define_getter(type, "topics", &Store::topics);
  type.def("__init__", [](Self* self) { new (self) Self(Store()); });
  type.def("replay",
           [](const Self& self) { return Batch(in_engine([&] { return self.get().replay(); })); });
}

}  // namespace

nb::list wrap_stores(const std::vector<Store>& stores) {
  nb::list wrapped;
  for (const Store& store : stores) wrapped.append(Owned(store));
  return wrapped;
}

void define_events(nb::module_& module) {
  define_chunk(module);
  define_store(module);
  nb::class_<Batch> type(module, "Batch");
  define_getter(type, "recording", &EventBatch::recording);
  type.def_static("make", make_batch)
      .def("events", list_events)
      .def("store", [](const Batch& self) { return Owned(self.get().store); });
}

}  // namespace tailrace::python
