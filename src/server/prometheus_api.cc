#include "engine/json_output.h"
#include "server/process_use.h"
#include "server/prometheus.h"
#include "server/route.h"
#include "server/status_figures.h"

// The route that Prometheus scrapes.
namespace tailrace::server {
namespace {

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

}  // namespace

std::span<const Route> prometheus_routes() {
  static constexpr auto routes = std::to_array<Route>({
      {"GET", "/metrics", prometheus, prometheus_type, Route::Push::never},
  });
  return routes;
}

}  // namespace tailrace::server
