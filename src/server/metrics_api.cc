#include <arrow/type.h>

#include <array>

#include "engine/json_output.h"
#include "metrics/service.h"
#include "server/query_limits.h"
#include "server/route.h"

namespace tailrace::server {
namespace {

using engine::TimesAs;

/// Calls `use` with the engine's views and a stop token, under the time limit.
template <typename T>
Result<T> ask(const Call& call, const auto& use) {
  TR_ASSIGN(const auto service, call.site.engine.metrics());
  T answer;
  TR_TRY(run_query(call, [&](const std::stop_token& stop) -> Status {
    TR_ASSIGN(answer, use(*service, stop));
    return {};
  }));
  return answer;
}

void write_label(JsonWriter& json, std::string_view key, const std::string& text) {
  text.empty() ? json.key(key).null() : json.member(key, text);
}

void write_fields(JsonWriter& json, const std::vector<MetricsField>& fields) {
  json.begin_array();
  for (const MetricsField& field : fields) {
    json.begin_object().member("name", field.name);
    write_label(json, "display_name", field.display_name);
    write_label(json, "description", field.description);
    write_label(json, "format_preset", field.format_preset);
    write_label(json, "format_d3", field.format_d3);
    json.end_object();
  }
  json.end_array();
}

void write_view(JsonWriter& json, const MetricsView& view) {
  json.begin_object().member("name", view.name);
  write_label(json, "display_name", view.display_name);
  write_label(json, "description", view.description);
  write_label(json, "connector", view.connector);
  write_label(json, "timeseries", view.timeseries);
  write_label(json, "smallest_time_grain", view.smallest_time_grain);
  write_fields(json.key("dimensions"), view.dimensions);
  write_fields(json.key("measures"), view.measures);
  json.key("warnings").array(view.warnings);
  write_label(json, "error", view.error);
  json.end_object();
}

void write_report(JsonWriter& json, const MetricsReport& report) {
  write_time(json.key("time_range").begin_object(), "start", report.start);
  write_time(json, "end", report.end);
  json.end_object().key("cache").begin_object();
  json.member("enabled", report.key_age.has_value()).member("hit", report.is_hit);
  json.key("key_age_seconds");
  report.key_age ? json.value(std::chrono::duration<double>(*report.key_age).count()) : json.null();
  json.end_object().key("warnings").array(report.warnings);
}

Result<std::string> metrics_rows(const Call& call) {
  TR_ASSIGN(const MetricsQuery query, MetricsQuery::from_json(call.request.body));
  const auto use = [&](auto& views, const auto& stop) { return views.query(query, stop); };
  TR_ASSIGN(const auto answer, ask<metrics::Answer>(call, use));
  const metrics::Outcome& outcome = *answer.outcome;
  std::string out;
  JsonWriter json(out);
  json.begin_object().key("columns").begin_array();
  for (const auto& field : outcome.fields)
    json.begin_object()
        .member("name", field->name())
        .member("type", field->type()->name())
        .end_object();
  json.end_array().key("rows").begin_array();
  LimitedRows rows(json, out);
  rows.write(outcome.fields, outcome.columns, outcome.row_count);
  json.end_array().member("truncated", rows.is_truncated());
  if (!outcome.collected.empty())
    engine::write_collected(json, outcome.collected, TimesAs::strings);
  write_report(json, answer);
  json.end_object();
  return out;
}

Result<std::string> metrics_sql(const Call& call) {
  TR_ASSIGN(const MetricsQuery query, MetricsQuery::from_json(call.request.body));
  const auto use = [&](auto& views, const auto& stop) { return views.sql(query, stop); };
  TR_ASSIGN(const auto text, ask<std::string>(call, use));
  std::string out;
  JsonWriter(out).begin_object().member("sql", text).end_object();
  return out;
}

Result<std::string> metrics_time_range(const Call& call) {
  TR_ASSIGN(const std::string view, call.body.text("view"));
  const auto use = [&](auto& views, const auto& stop) { return views.time_range(view, stop); };
  TR_ASSIGN(const auto range, ask<MetricsTimeRange>(call, use));
  std::string out;
  JsonWriter json(out);
  write_time(json.begin_object(), "min", range.min);
  write_time(json, "max", range.max);
  write_time(json, "watermark", range.watermark);
  json.end_object();
  return out;
}

Result<std::string> metrics_views(const Call& call) {
  std::vector<MetricsView> all;
  // With no project there are none, which a page need not treat as an error.
  if (call.site.engine.metrics().status().code() != StatusCode::not_found) {
    const auto use = [](auto& views, const auto& stop) { return views.views(stop); };
    TR_ASSIGN(all, ask<std::vector<MetricsView>>(call, use));
  }
  std::string out;
  JsonWriter json(out);
  json.begin_object().key("views").begin_array();
  for (const MetricsView& view : all) write_view(json, view);
  json.end_array().end_object();
  return out;
}

}  // namespace

std::span<const Route> metrics_routes() {
  static constexpr auto routes = std::to_array<Route>({
      {"POST", "/api/metrics", metrics_rows, json_type, Route::Push::in_turn},
      {"POST", "/api/metrics/sql", metrics_sql, json_type, Route::Push::in_turn},
      {"POST", "/api/metrics/time_range", metrics_time_range, json_type, Route::Push::in_turn},
      {"GET", "/api/metrics/views", metrics_views, json_type, Route::Push::in_turn},
  });
  return routes;
}

}  // namespace tailrace::server
