#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <stop_token>
#include <string>

#include "server/conversation.h"
#include "server/server_limits.h"
#include "server/traffic.h"
#include "tailrace/status.h"

namespace tailrace::server {

struct Request {
  std::string method;
  std::string path;
  std::string query;  ///< After the '?', not decoded.
  std::string host;
  std::string origin;
  std::string authorization;
  std::string cookies;
  std::string body;
  std::stop_token stop;  ///< The client has left, or the server is ending.
};

struct Response {
  unsigned status = 200;
  std::string_view content_type = "application/json";
  std::string body;
  std::string set_cookie;

  /// If set, the connection becomes a WebSocket with this subprotocol instead.
  std::string_view protocol;
  Converse converse;
};

/// {"error": message}
Response error_response(unsigned status, std::string_view message);

/// Whom a server lets in, and how often.
struct Door {
  /// Sees each request before its body is read, and gives the refusal, if any. Only a connection
  /// that it has let through takes one of the server's places. Called on many threads at once.
  std::function<std::optional<Response>(const Request&)> refusal_of;
  Limits limits;
  std::shared_ptr<Traffic> traffic = std::make_shared<Traffic>();
};

/// HTTP/1.1, with a thread for each connection.
class HttpServer {
 public:
  /// Called on many threads at once. It may block until the request's stop token says otherwise.
  using Handler = std::function<Response(const Request&)>;

  static constexpr size_t max_connections = 64;
  static constexpr size_t max_header_bytes = size_t{32} << 10;
  static constexpr size_t max_body_bytes = size_t{1} << 20;

  /// Starts to serve on an IP address. With port 0, the system picks a free one.
  static Result<std::unique_ptr<HttpServer>> start(const std::string& address, uint16_t port,
                                                   Handler handler, Door door = {});

  /// Closes all connections, and waits for the handlers.
  virtual ~HttpServer() = default;

  virtual uint16_t port() const = 0;
  /// Now, while it answers a request or has a WebSocket. Otherwise when it last did, or started.
  virtual std::chrono::steady_clock::time_point last_used() const = 0;
};

}  // namespace tailrace::server
