#pragma once

#include "native/arguments.h"
#include "tailrace/recording.h"

// Each reads its struct from a Python method's arguments, by name, and ignores the other ones.

namespace tailrace::python {

/// All but on_error.
RecordingOptions recording_options(const nb::dict& arguments);
ChannelOptions channel_options(const nb::dict& arguments);
FileOptions file_options(const nb::dict& arguments);
SinkOptions sink_options(const nb::dict& arguments);
ServeOptions serve_options(const nb::dict& arguments);
SpawnOptions spawn_options(const nb::dict& arguments);

/// From an instance of the Python class.
Schema to_schema(nb::handle value, const Name& name);

/// A copy of a buffer's bytes, or a str as UTF-8.
std::string to_data(nb::handle value, const Name& name);

}  // namespace tailrace::python
