#pragma once

#include <memory>
#include <string>

#include "live/listener.h"

namespace tailrace::detail {
class RecordingCore;
}

namespace tailrace::live {

/// What a Server refers to.
struct ServerState {
  std::weak_ptr<detail::RecordingCore> recording;
  SinkId sink{};
  uint16_t port = 0;
  std::string url;
  Counts counts;

  static const ServerState& of(const Server& server) { return *server.state_; }
};

}  // namespace tailrace::live
