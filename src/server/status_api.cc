#include <array>

#include "server/process_use.h"
#include "server/route.h"
#include "server/status_figures.h"

// The routes that report on the server itself.
namespace tailrace::server {
namespace {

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
  });
  return routes;
}

}  // namespace tailrace::server
