#pragma once

#include <chrono>
#include <memory>
#include <span>
#include <string>

#include "base/json_writer.h"
#include "engine/look.h"
#include "server/http.h"
#include "server/request_body.h"

namespace tailrace::server {

/// What all requests to one server share.
struct Site {
  engine::Engine& engine;
  const Limits limits;
  const std::shared_ptr<Traffic> traffic = std::make_shared<Traffic>();
  /// Keeps this run's versions apart from those that a client remembers of an earlier one.
  const std::string version_prefix = concat(wall_clock(), "-");
};

/// One request to a route.
struct Call {
  Site& site;
  const Request& request;
  const RequestBody& body;  ///< Parsed, if the route's method is POST.
  /// A route that reads only through its scope is pushed again only when what it read changes.
  engine::Look& look;

  /// What the body's `recording`, `topic`, `timeline` and `at` name.
  Result<views::MessageQuery> message() const;
};

inline constexpr std::string_view json_type = "application/json";
inline constexpr std::string_view binary_type = "application/octet-stream";

struct Route {
  /// When a client that watches the route may get a new answer.
  enum class Push : uint8_t {
    on_change,
    in_turn,      ///< Likewise, but it is a query, which waits for others.
    each_second,  ///< Its answer changes with no event.
    never,        ///< It cannot be watched.
  };

  std::string_view method;
  std::string_view path;
  Result<std::string> (*answer)(const Call&);  ///< Null for the WebSocket.
  std::string_view content_type = json_type;
  Push push = Push::on_change;

  Response respond(Site& site, const Request& request, engine::Look& look) const;
};

/// All that the server answers, besides the viewer's files.
std::span<const Route> all_routes();
/// Null if the path is no route's.
const Route* find_route(std::string_view path);

/// As a string, since JavaScript's numbers would round it.
void write_time(JsonWriter& json, std::string_view key, std::optional<Time> time);
/// Writes a message's `time` and `static`.
void write_when(JsonWriter& json, const std::optional<Time>& time);

// Each file of routes lists its own. docs/http.md describes them.
std::span<const Route> status_routes();
std::span<const Route> prometheus_routes();
std::span<const Route> watch_routes();
std::span<const Route> store_routes();
std::span<const Route> topic_routes();
std::span<const Route> plot_routes();
std::span<const Route> sql_routes();
std::span<const Route> metrics_routes();
std::span<const Route> media_routes();
std::span<const Route> log_routes();
std::span<const Route> gps_routes();
std::span<const Route> transforms_routes();
std::span<const Route> scene_routes();

}  // namespace tailrace::server
