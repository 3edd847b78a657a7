#include "server/server.h"

#include <algorithm>

#include "server/assets.h"
#include "server/guard.h"
#include "server/route.h"
#include "server/watches.h"

namespace tailrace::server {
namespace {

std::string_view media_type(std::string_view path) {
  if (path.ends_with(".html")) return "text/html; charset=utf-8";
  if (path.ends_with(".js")) return "text/javascript; charset=utf-8";
  if (path.ends_with(".css")) return "text/css; charset=utf-8";
  if (path.ends_with(".svg")) return "image/svg+xml";
  return "application/octet-stream";
}

Response serve_file(const Request& request) {
  const std::string path = request.path == "/" ? "/index.html" : request.path;
  const auto asset = std::ranges::find(assets(), path, &Asset::path);
  if (asset == assets().end()) return error_response(404, "nothing is at " + path);
  return {200, media_type(path), std::string(asset->content)};
}

Response handle(Site& site, const Request& request) {
  const Route* route = find_route(request.path);
  const std::string_view method = route != nullptr ? route->method : "GET";
  if (request.method != method) return error_response(405, concat("use ", method, " here"));
  if (route == nullptr) return serve_file(request);
  if (route->answer == nullptr) {
    return {.protocol = watch_protocol,
            .converse = [&site](Peer& peer) { return keep_watches(site, peer); }};
  }
  engine::Look look(site.engine, request.stop);
  return route->respond(site, request, look);
}

}  // namespace

Result<std::unique_ptr<HttpServer>> serve(engine::Engine& engine, const live::Gate& gate,
                                          uint16_t port, const Limits& limits) {
  const auto site = std::make_shared<Site>(engine, limits);
  const auto answer = [site](const Request& request) { return handle(*site, request); };
  return HttpServer::start(gate.address(), port, guard(gate, answer),
                           {std::bind_front(refusal_of, gate), limits, site->traffic});
}

}  // namespace tailrace::server
