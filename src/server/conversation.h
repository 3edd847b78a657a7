#pragma once

#include <chrono>
#include <functional>
#include <memory>
#include <string>

#include "tailrace/status.h"

namespace tailrace::server {

/// The far end of a WebSocket. Its callbacks run on the connection's thread, and only while the
/// conversation lasts.
class Peer {
 public:
  virtual ~Peer() = default;

  /// Sends both parts as one binary message. For the connection's thread.
  virtual void send(std::string head, std::string body, std::function<void()> on_sent) = 0;
  /// Thread-safe.
  virtual void post(std::function<void()> task) = 0;
};

/// Our end of a WebSocket. It lives on the connection's thread, and ends before its Peer.
class Conversation {
 public:
  static constexpr std::chrono::seconds tick_interval{1};

  virtual ~Conversation() = default;

  /// An error closes the connection, and is its reason.
  virtual Status receive(std::string_view message) = 0;
  virtual void tick() = 0;
};

using Converse = std::function<std::unique_ptr<Conversation>(Peer&)>;

}  // namespace tailrace::server
