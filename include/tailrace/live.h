#pragma once

#include <chrono>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "tailrace/sink.h"

/// Serving a recording over the Foxglove WebSocket protocol. To call these, link tailrace::live.
namespace tailrace {

namespace live {
struct ServerState;
}

// NOLINTBEGIN(readability-redundant-member-init): as in channel.h.

struct ServeOptions {
  uint16_t port = 8765;  ///< 0 for any that is free.
  /// The IP address to listen on. Any but a loopback one needs `token` or `no_token`.
  std::string host = "127.0.0.1";
  /// A client must then give it, as `?token=` in its address or as a bearer token.
  std::string token{};
  bool no_token = false;  ///< Lets in whoever reaches `host`.
  /// Web pages that may connect besides Foxglove's app, such as "http://localhost:8080".
  std::vector<std::string> allow_origins{};
  /// Names that clients may call this machine by, besides its own. With a token, any name does.
  std::vector<std::string> allow_hosts{};

  size_t max_clients = 64;
  /// For each client. Past it the fullest channels lose their oldest messages.
  size_t queue_bytes = size_t{32} << 20;
  /// A message that has waited longer is dropped, so that a client stays current.
  std::chrono::milliseconds max_delay{1000};
  /// A client that gives no sign of life for this long is disconnected.
  std::chrono::milliseconds timeout{30'000};
  /// On closing, how long the clients have to take what is queued for them.
  std::chrono::milliseconds linger{2000};
};

struct SpawnOptions {
  /// The tailrace command. By default $TAILRACE_PROGRAM, or else the one on PATH.
  std::string program{};
  bool open_browser = true;
  std::string memory_limit{};  ///< As `tailrace view --memory-limit`.
};

// NOLINTEND(readability-redundant-member-init)

enum class StatusLevel { info = 0, warning = 1, error = 2 };

/// Refers to a server, which runs until it or its recording is closed. Copies refer to the same
/// one. Any thread may use it, under the rules for Recording::flush(), and it may outlive both.
class Server {
 public:
  explicit Server(std::shared_ptr<live::ServerState> state) : state_(std::move(state)) {}

  uint16_t port() const;
  /// Such as "ws://127.0.0.1:8765". It holds no token.
  const std::string& url() const;
  size_t clients() const;
  /// How many messages did not reach a client that had subscribed to them, over all clients.
  uint64_t dropped() const;

  /// Shows the clients that are connected a notice, in place of any with the same `id`.
  Status send_status(StatusLevel level, std::string_view text, std::string_view id = {}) const;
  Status remove_status(std::string_view id) const;
  /// Takes a topic off the clients' lists, until it is next logged.
  Status unadvertise(std::string_view topic) const;

  /// Stops listening, and gives the clients ServeOptions::linger to take the rest.
  Status close() const;

 private:
  friend struct live::ServerState;

  std::shared_ptr<live::ServerState> state_;
};

/// A `tailrace view` that shows this program. It stays when the program has ended, until no page
/// has used it for a minute.
struct Viewer {
  std::string url;  ///< Of its page.
  int process_id = 0;
  Server server;  ///< What it is connected to.
};

}  // namespace tailrace
