#pragma once

namespace tailrace::python {

/// Names a capsule that holds a std::shared_ptr<Sink>, by which the engine's module gives a sink to
/// the logging module. With the version in it, modules of two releases refuse each other.
inline constexpr const char* sink_capsule_name = "tailrace.Sink " TAILRACE_VERSION;

}  // namespace tailrace::python
