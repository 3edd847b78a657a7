#include "native/engine/plain.h"

#include <arrow/c/abi.h>

#include "base/time.h"

namespace tailrace::python {
namespace {

nb::object tuple_of(const auto&... members) { return nb::make_tuple(plain(members)...); }

/// An empty struct of the C data interface. Whoever takes its content sets `release` to null.
template <typename Struct>
std::pair<Struct*, nb::capsule> make_capsule(const char* name) {
  auto* content = new Struct{};
  return {content, nb::capsule(content, name, [](void* pointer) noexcept {
            const std::unique_ptr<Struct> left(static_cast<Struct*>(pointer));
            if (left->release) left->release(left.get());
          })};
}

}  // namespace

nb::object plain(TimelineKind kind) { return to_python(name_of(kind)); }

nb::object plain(const TimelineBounds& bounds) {
  return tuple_of(bounds.name, bounds.kind, bounds.range.min, bounds.range.max);
}

nb::object plain(const RecordingInfo& recording) {
  return tuple_of(recording.id, recording.name, recording.labels);
}

nb::object plain(const std::shared_ptr<const ChannelFormat>& channel) {
  return channel ? tuple_of(channel->topic, channel->schema_name, channel->encoding) : nb::none();
}

nb::object plain(const std::shared_ptr<const Clear>& clear) {
  if (!clear) return nb::none();
  const auto& [order, origin, position] = clear->id;
  return tuple_of(clear->topic, clear->recursive, clear->times, order, origin, position);
}

nb::object plain(const TopicSummary& topic) {
  return tuple_of(topic.temporal_rows, topic.static_rows, topic.chunks, topic.bytes, topic.channels,
                  topic.timelines, topic.version);
}

nb::object plain(const RecordingSummary& recording) {
  return tuple_of(recording.store_id, recording.info, recording.topics, recording.timelines());
}

nb::object plain(const Histogram& histogram) {
  return tuple_of(histogram.start, histogram.width, histogram.counts, histogram.is_exact);
}

nb::object plain(const CollectedSpan& span) {
  return tuple_of(span.recording, span.topic, span.timeline, span.times.min, span.times.max);
}

nb::object plain(const SubscriberStatistics& subscriber) {
  return tuple_of(subscriber.name, subscriber.events, subscriber.missed_events, subscriber.errors,
                  subscriber.backlog_bytes);
}

nb::object plain(const CacheStatistics& cache) {
  return tuple_of(cache.hits, cache.misses, cache.entries, cache.bytes, cache.evictions);
}

nb::object plain(const Statistics& statistics) {
  const MemoryStatistics& memory = statistics.memory;
  return nb::make_tuple(tuple_of(memory.limit, memory.live, memory.index, memory.loaded,
                                 memory.answers, memory.sql, memory.queues, memory.other),
                        tuple_of(statistics.collected_rows, statistics.dropped_rows,
                                 statistics.compactions, statistics.unloaded_chunks),
                        plain(statistics.resolvers), plain(statistics.subscribers));
}

nb::object plain(const Table& table) {
  const auto [stream, capsule] = make_capsule<ArrowArrayStream>("arrow_array_stream");
  check(table.export_to(stream));
  return nb::make_tuple(capsule, plain(table.collected()), plain(table.clears()));
}

nb::object plain(const Value& value) {
  const auto [schema, schema_capsule] = make_capsule<ArrowSchema>("arrow_schema");
  const auto [array, array_capsule] = make_capsule<ArrowArray>("arrow_array");
  check(value.export_to(array, schema));
  return nb::make_tuple(schema_capsule, array_capsule);
}

nb::object plain(const LatestRow& row) { return tuple_of(row.fields, row.time); }
nb::object plain(const KeyedValue& keyed) { return tuple_of(keyed.key, keyed.value, keyed.time); }

}  // namespace tailrace::python
