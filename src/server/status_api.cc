#include <array>

#include "engine/json_output.h"
#include "server/process_use.h"
#include "server/prometheus.h"
#include "server/route.h"

// The routes that report on the server itself.
namespace tailrace::server {
namespace {

std::string_view kind_name(Problem::Kind kind) {
  switch (kind) {
    case Problem::Kind::unfinished: return "unfinished";
    case Problem::Kind::changed: return "changed";
    case Problem::Kind::interrupted: return "interrupted";
    case Problem::Kind::dropped: return "dropped";
    case Problem::Kind::undecodable: return "undecodable";
    case Problem::Kind::bad_messages: return "bad_messages";
    case Problem::Kind::damaged_bytes: return "damaged_bytes";
  }
  return "other";
}

/// Every kind is there from the start, so that an alert sees its first rise.
std::map<std::string_view, uint64_t> count_by_kind(const std::vector<Problem>& problems) {
  using enum Problem::Kind;
  std::map<std::string_view, uint64_t> counts;
  for (const auto kind :
       {unfinished, changed, interrupted, dropped, undecodable, bad_messages, damaged_bytes}) {
    counts[kind_name(kind)] = 0;
  }
  for (const Problem& problem : problems) counts[kind_name(problem.kind)] += problem.count;
  return counts;
}

std::map<std::string, uint64_t> count_by_status(const Traffic& traffic) {
  std::map<std::string, uint64_t> counts;
  for (size_t status = 0; status < traffic.responses.size(); ++status) {
    if (const uint64_t count = traffic.responses.at(status)) counts[concat(status)] = count;
  }
  return counts;
}

std::array<std::pair<std::string_view, size_t>, 7> uses_of(const MemoryStatistics& memory) {
  return {{{"live", memory.live},
           {"index", memory.index},
           {"loaded", memory.loaded},
           {"answers", memory.answers},
           {"sql", memory.sql},
           {"queues", memory.queues},
           {"other", memory.other}}};
}

double query_seconds(const Traffic& traffic) {
  return static_cast<double>(traffic.query_nanos) / nanos_per_second;
}

// As JSON.

void write_cache(JsonWriter& json, const CacheStatistics& cache) {
  json.member("hits", cache.hits).member("misses", cache.misses);
  json.member("entries", cache.entries).member("bytes", cache.bytes);
  json.key("evictions").begin_object();
  for (const auto& [cause, count] : cache.evictions) json.member(cause, count);
  json.end_object();
}

void write_resolvers(JsonWriter& json, const std::map<std::string, CacheStatistics>& resolvers) {
  CacheStatistics sum;
  uint64_t evictions = 0;
  json.key("resolvers").begin_object();
  for (const auto& [name, cache] : resolvers) {
    write_cache(json.key(name).begin_object(), cache);
    json.end_object();
    sum.hits += cache.hits;
    sum.misses += cache.misses;
    sum.entries += cache.entries;
    sum.bytes += cache.bytes;
    for (const auto& [cause, count] : cache.evictions) {
      sum.evictions[cause] += count;
      evictions += count;
    }
  }
  write_cache(json.end_object().key("cache").begin_object(), sum);
  const uint64_t for_space = sum.evictions["space"];
  json.member("evicted_by_change", evictions - for_space).member("evicted_for_space", for_space);
  json.end_object();
}

void write_contents(JsonWriter& json, const engine::Engine& engine) {
  uint64_t rows = 0;
  for (const RecordingSummary& recording : engine.recordings()) {
    for (const auto& [name, topic] : recording.topics) rows += topic.rows();
  }
  json.member("rows", rows).key("problems").begin_object();
  for (const auto& [kind, count] : count_by_kind(engine.problems())) json.member(kind, count);
  json.end_object();
}

void write_traffic(JsonWriter& json, const Traffic& traffic) {
  json.key("connections").begin_object().member("open", traffic.connections.load());
  json.member("websockets", traffic.websockets.load()).member("limit", HttpServer::max_connections);
  json.end_object().key("responses").begin_object();
  for (const auto& [status, count] : count_by_status(traffic)) json.member(status, count);
  json.end_object().key("queries").begin_object();
  json.member("in_progress", traffic.queries_in_progress.load());
  for (size_t end = 0; end < traffic.queries_ended.size(); ++end)
    json.member(Traffic::query_end_names.at(end), traffic.queries_ended.at(end).load());
  json.member("seconds", query_seconds(traffic)).end_object();
}

void write_process(JsonWriter& json, const ProcessUse& process) {
  json.key("process").begin_object().member("resident_bytes", process.resident_bytes);
  json.member("open_descriptors", process.open_descriptors);
  json.member("max_descriptors", process.max_descriptors).member("threads", process.threads);
  json.member("cpu_seconds", process.cpu_seconds).end_object();
}

Result<std::string> stats(const Call& call) {
  const Statistics statistics = call.site.engine.statistics();
  const MemoryStatistics& memory = statistics.memory;
  std::string out;
  JsonWriter json(out);
  json.begin_object().member("resident_bytes", memory.loaded).key("memory").begin_object();
  json.member("limit", memory.limit);
  for (const auto& [use, bytes] : uses_of(memory)) json.member(use, bytes);
  json.end_object()
      .member("collected_rows", statistics.collected_rows)
      .member("dropped_rows", statistics.dropped_rows);
  json.member("compactions", statistics.compactions)
      .member("unloaded_chunks", statistics.unloaded_chunks);
  write_resolvers(json, statistics.resolvers);
  json.key("subscribers").begin_array();
  for (const SubscriberStatistics& subscriber : statistics.subscribers) {
    json.begin_object().member("name", subscriber.name).member("events", subscriber.events);
    json.member("missed_events", subscriber.missed_events).member("errors", subscriber.errors);
    json.member("backlog_bytes", subscriber.backlog_bytes).end_object();
  }
  write_contents(json.end_array(), call.site.engine);
  write_traffic(json, *call.site.traffic);
  write_process(json, ProcessUse::measure());
  json.end_object();
  return out;
}

// For Prometheus.

void expose_contents(Exposition& out, const engine::Overview& overview) {
  auto& rows = out.gauge("tailrace_topic_rows", "Rows that a topic has now.");
  auto& bytes = out.gauge("tailrace_topic_bytes", "Memory that a topic's rows and index take.");
  for (const RecordingSummary& recording : overview.recordings) {
    for (const auto& [name, topic] : recording.topics) {
      rows.add({{"recording", recording.info.id}, {"topic", name}}, topic.rows());
      bytes.add({{"recording", recording.info.id}, {"topic", name}}, topic.bytes);
    }
  }
  auto& sources = out.gauge("tailrace_sources", "Files and connections, by state.");
  auto& source_bytes = out.gauge("tailrace_source_bytes", "The size of all sources.");
  source_bytes.add(0);
  for (const auto& file : overview.files) {
    sources.add({{"state", engine::state_name(file, overview)}}, 1);
    source_bytes.add(file.bytes);
  }
  auto& problems = out.gauge("tailrace_problems", "Faults and losses in the sources, by kind.");
  for (const auto& [kind, count] : count_by_kind(overview.problems))
    problems.add({{"kind", kind}}, count);
}

void expose_store(Exposition& out, const Statistics& statistics) {
  out.gauge("tailrace_memory_limit_bytes", "The memory limit.").add(statistics.memory.limit);
  auto& memory = out.gauge("tailrace_memory_bytes", "What counts against that limit, by use.");
  for (const auto& [use, bytes] : uses_of(statistics.memory)) memory.add({{"use", use}}, bytes);
  out.counter("tailrace_collected_rows_total", "Rows that were let go, as for lack of memory.")
      .add(statistics.collected_rows);
  out.counter("tailrace_dropped_rows_total", "Rows that a user dropped.")
      .add(statistics.dropped_rows);
  out.counter("tailrace_compactions_total", "Times that small chunks were joined.")
      .add(statistics.compactions);
  out.counter("tailrace_unloaded_chunks_total", "Chunks that left memory, and can be read again.")
      .add(statistics.unloaded_chunks);
  auto& missed =
      out.counter("tailrace_subscriber_missed_events_total", "Events that a subscriber missed.");
  for (const SubscriberStatistics& subscriber : statistics.subscribers)
    missed.add({{"subscriber", subscriber.name}}, subscriber.missed_events);
}

void expose_cache(Exposition& out, const std::map<std::string, CacheStatistics>& resolvers) {
  auto& hits = out.counter("tailrace_cache_hits_total", "Answers that the cache had.");
  auto& misses = out.counter("tailrace_cache_misses_total", "Answers that were computed.");
  auto& entries = out.gauge("tailrace_cache_entries", "Answers in the cache.");
  auto& bytes = out.gauge("tailrace_cache_bytes", "Memory that they take.");
  auto& evictions = out.counter("tailrace_cache_evictions_total", "Answers that left, by cause.");
  for (const auto& [name, cache] : resolvers) {
    hits.add({{"resolver", name}}, cache.hits);
    misses.add({{"resolver", name}}, cache.misses);
    entries.add({{"resolver", name}}, cache.entries);
    bytes.add({{"resolver", name}}, cache.bytes);
    for (const auto& [cause, count] : cache.evictions)
      evictions.add({{"resolver", name}, {"cause", cause}}, count);
  }
}

void expose_traffic(Exposition& out, const Traffic& traffic) {
  out.gauge("tailrace_connections", "Admitted connections.").add(traffic.connections.load());
  out.gauge("tailrace_connections_limit", "The most of them.").add(HttpServer::max_connections);
  out.gauge("tailrace_websockets", "Those that watch.").add(traffic.websockets.load());
  auto& responses = out.counter("tailrace_http_responses_total", "Responses, by status.");
  for (const auto& [status, count] : count_by_status(traffic))
    responses.add({{"code", status}}, count);
  out.gauge("tailrace_queries_in_progress", "SQL and metrics queries that run, or wait to.")
      .add(traffic.queries_in_progress.load());
  auto& ended = out.counter("tailrace_queries_total", "Queries that have ended, by outcome.");
  for (size_t end = 0; end < traffic.queries_ended.size(); ++end) {
    ended.add({{"outcome", Traffic::query_end_names.at(end)}},
              traffic.queries_ended.at(end).load());
  }
  out.counter("tailrace_query_seconds_total", "The time that they took, with their waiting.")
      .add(query_seconds(traffic));
}

/// Under the names that Prometheus's own client libraries use.
void expose_process(Exposition& out, const ProcessUse& process) {
  out.gauge("process_resident_memory_bytes", "The resident set.").add(process.resident_bytes);
  out.gauge("process_open_fds", "Open file descriptors.").add(process.open_descriptors);
  out.gauge("process_max_fds", "The most of them.").add(process.max_descriptors);
  out.gauge("process_threads", "Threads.").add(process.threads);
  out.counter("process_cpu_seconds_total", "User and system time.").add(process.cpu_seconds);
}

Result<std::string> prometheus(const Call& call) {
  const Statistics statistics = call.site.engine.statistics();
  Exposition out;
  expose_contents(out, call.site.engine.overview());
  expose_store(out, statistics);
  expose_cache(out, statistics.resolvers);
  expose_traffic(out, *call.site.traffic);
  expose_process(out, ProcessUse::measure());
  return out.text();
}

Result<std::string> health(const Call& /*call*/) { return "ok\n"; }

Result<std::string> list_routes(const Call& /*call*/) {
  std::string out;
  JsonWriter json(out);
  json.begin_object().key("routes").begin_array();
  for (const Route& route : all_routes())
    json.begin_object().member("method", route.method).member("path", route.path).end_object();
  json.end_array().end_object();
  return out;
}

}  // namespace

std::span<const Route> status_routes() {
  static constexpr auto routes = std::to_array<Route>({
      {"GET", "/api", list_routes},
      {"GET", "/api/stats", stats, json_type, Route::Push::each_second},
      {"GET", "/healthz", health, "text/plain", Route::Push::never},
      {"GET", "/metrics", prometheus, prometheus_type, Route::Push::never},
  });
  return routes;
}

}  // namespace tailrace::server
