#pragma once

#include "tailrace/recording.h"

namespace tailrace::detail {

/// Runs `wait`, which blocks for a moment. A language with a global lock releases it meanwhile.
using WaitHook = void (*)(void (*wait)());

/// What a binding needs to log a message whose type is known only at run time: it makes a Payload
/// itself. Its MessageType must outlive the recording, and equal types should share one address.
struct Access {
  static Inlet& inlet(const Channel& channel) { return *channel.inlet_; }
  static Result<Inlet*> find(Recording& recording, std::string_view topic) {
    return recording.find(topic);
  }
  static Channel channel(std::shared_ptr<Inlet> inlet) { return Channel(std::move(inlet)); }

  /// For a log call that finds its ring full. Set it before the first one.
  static void set_wait_hook(Recording& recording, WaitHook hook);
};

}  // namespace tailrace::detail
