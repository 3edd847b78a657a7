#pragma once

#include "native/gil.h"
#include "tailrace/channel.h"

namespace tailrace::python {

/// The arguments that log() and update() share, as Python gave them.
struct LogArguments {
  nb::handle message;
  nb::handle is_static;
  nb::handle time_ns;
  nb::handle publish_time_ns;
  nb::handle key;
  nb::handle is_keyframe;
};

void log(detail::Inlet& inlet, const LogArguments& arguments);
/// `fields` may be None for a dict.
void update(detail::Inlet& inlet, const LogArguments& arguments, nb::handle fields);

/// `rows` is a dict of columns or a list of messages, and `timelines` a list of (name, kind,
/// times). _batches.py prepares them.
void send_columns(const Channel& channel, nb::handle rows, nb::handle time_ns,
                  const nb::list& timelines);

/// Raises what was the caller's fault. Any other error is for on_error and flush() to tell.
void check_call(const Status& status);

}  // namespace tailrace::python
