#include "server/route.h"

#include <algorithm>
#include <array>

namespace tailrace::server {
namespace {

constexpr std::array route_lists = {
    status_routes, prometheus_routes, watch_routes,   store_routes, topic_routes,
    plot_routes,   sql_routes,        metrics_routes, media_routes, log_routes,
    gps_routes,    transforms_routes, scene_routes};

unsigned http_status(StatusCode code) {
  switch (code) {
    case StatusCode::invalid_argument: return 400;
    case StatusCode::not_found: return 404;
    case StatusCode::collected: return 410;
    case StatusCode::damaged:  // No fault of the server's.
    case StatusCode::unsupported: return 422;
    case StatusCode::cancelled: return 503;
    default: return 500;
  }
}

}  // namespace

Result<views::MessageQuery> Call::message() const {
  engine::MessageRef message;
  TR_ASSIGN(message.topic.recording, body.text("recording", ""));
  TR_ASSIGN(message.topic.topic, body.text("topic"));
  TR_ASSIGN(message.timeline, body.text("timeline", log_time_timeline));
  TR_ASSIGN(message.at, body.integer("at", max_time));
  return look.locate(message);
}

Response Route::respond(Site& site, const Request& request, engine::Look& look) const {
  RequestBody body;
  const Status parsed = method == "POST" ? body.parse(request.body) : Status();
  try {
    Result<std::string> written = parsed.ok() ? answer({site, request, body, look}) : parsed;
    if (written.ok()) return {.content_type = content_type, .body = *std::move(written)};
    return error_response(http_status(written.status().code()), written.status().message());
  } catch (const std::exception& error) {
    return error_response(500, error.what());
  }
}

std::span<const Route> all_routes() {
  static const std::vector<Route> all = [] {
    std::vector<Route> routes;
    for (const auto list : route_lists) std::ranges::copy(list(), std::back_inserter(routes));
    return routes;
  }();
  return all;
}

const Route* find_route(std::string_view path) {
  const std::span<const Route> routes = all_routes();
  const auto found = std::ranges::find(routes, path, &Route::path);
  return found == routes.end() ? nullptr : &*found;
}

void write_time(JsonWriter& json, std::string_view key, std::optional<Time> time) {
  json.member(key, time ? std::optional(concat(*time)) : std::nullopt);
}

void write_when(JsonWriter& json, const std::optional<Time>& time) {
  write_time(json, "time", time);
  json.member("static", !time);
}

}  // namespace tailrace::server
