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
  static RecordingCore& core(Recording& recording) { return *recording.core_; }

  /// Adapts the recording to a binding, before its first log call. `hook` is for a call that finds
  /// its ring full. And since a binding raises the invalid_argument that a call returns, the
  /// recording no longer counts it as a drop, nor repeats it to on_error and flush().
  static void adapt_to_binding(Recording& recording, WaitHook hook);
};

}  // namespace tailrace::detail
