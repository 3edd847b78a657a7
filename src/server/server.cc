#include "server/server.h"

#include <algorithm>
#include <array>

#include "server/api.h"
#include "server/assets.h"
#include "server/guard.h"
#include "server/media_api.h"

namespace tailrace::server {
namespace {

struct Route {
  std::string_view method;
  std::string_view path;
  Result<std::string> (Api::*answer)(const Request&);
};

constexpr auto routes = std::to_array<Route>({
    {"GET", "/api/state", &Api::state},
    {"GET", "/api/stats", &Api::stats},
    {"POST", "/api/drop", &Api::drop},
    {"POST", "/api/histogram", &Api::histogram},
    {"POST", "/api/fields", &Api::fields},
    {"POST", "/api/message", &Api::message},
    {"POST", "/api/metrics", &Api::metrics},
    {"POST", "/api/metrics/sql", &Api::metrics_sql},
    {"POST", "/api/metrics/time_range", &Api::metrics_time_range},
    {"GET", "/api/metrics/views", &Api::metrics_views},
    {"POST", "/api/series", &Api::series},
    {"POST", "/api/sql", &Api::sql},
});

unsigned http_status(StatusCode code) {
  switch (code) {
    case StatusCode::invalid_argument: return 400;
    case StatusCode::not_found: return 404;
    case StatusCode::collected: return 410;
    case StatusCode::unsupported: return 422;
    case StatusCode::cancelled: return 503;
    default: return 500;
  }
}

std::string_view media_type(std::string_view path) {
  if (path.ends_with(".html")) return "text/html; charset=utf-8";
  if (path.ends_with(".js")) return "text/javascript; charset=utf-8";
  if (path.ends_with(".css")) return "text/css; charset=utf-8";
  if (path.ends_with(".svg")) return "image/svg+xml";
  return "application/octet-stream";
}

Response serve_file(const Request& request) {
  if (request.path == "/healthz") return {200, "text/plain", "ok\n"};
  const std::string path = request.path == "/" ? "/index.html" : request.path;
  const auto asset = std::ranges::find(assets(), path, &Asset::path);
  if (asset == assets().end()) return error_response(404, "nothing is at " + path);
  return {200, media_type(path), std::string(asset->content)};
}

Response respond(Result<std::string> answer, std::string_view content_type) {
  if (answer.ok()) return {.content_type = content_type, .body = *std::move(answer)};
  return error_response(http_status(answer.status().code()), answer.status().message());
}

Response handle(engine::Engine& engine, Api& api, const Request& request) {
  if (const MediaRoute* media = find_media_route(request.path)) {
    if (request.method != "POST") return error_response(405, "use POST here");
    return respond(media->answer(engine, request), media->content_type);
  }
  const auto* route = std::ranges::find(routes, request.path, &Route::path);
  const std::string_view method = route == routes.end() ? "GET" : route->method;
  if (request.method != method) return error_response(405, concat("use ", method, " here"));
  if (route == routes.end()) return serve_file(request);
  return respond((api.*route->answer)(request), "application/json");
}

}  // namespace

Result<std::unique_ptr<HttpServer>> serve(engine::Engine& engine, const live::Gate& gate,
                                          uint16_t port) {
  const auto answer = [&engine, api = std::make_shared<Api>(engine)](const Request& request) {
    return handle(engine, *api, request);
  };
  return HttpServer::start(gate.address(), port, guard(gate, answer));
}

}  // namespace tailrace::server
