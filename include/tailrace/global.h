#pragma once

#include "tailrace/recording.h"

/// The process's default recording, for programs that would rather not pass one around. It is never
/// destroyed, so static constructors and destructors may use it. So may any thread. One that init()
/// has replaced is closed, but references to it stay valid.
namespace tailrace {

/// Makes a new default recording, and closes the one before.
Recording& init(std::string_view name, RecordingOptions options = {});

/// The default recording. Without init(), it is made on first use and named after the program.
Recording& recording();

// Each calls the default recording's member of the same name.

inline Result<SinkId> save(const std::string& path, const FileOptions& options = {},
                           const SinkOptions& content = {}) {
  return recording().save(path, options, content);
}
inline Result<Server> serve(const ServeOptions& options = {}, const SinkOptions& content = {}) {
  return recording().serve(options, content);
}
inline Result<Viewer> spawn(const SpawnOptions& options = {}, const SinkOptions& content = {}) {
  return recording().spawn(options, content);
}
inline Result<Channel> channel(std::string_view topic, const ChannelOptions& options = {}) {
  return recording().channel(topic, options);
}
template <Loggable T>
LogStatus log(std::string_view topic, const T& message, const LogOptions& options = {}) {
  return recording().log(topic, message, options);
}
template <Loggable T>
LogStatus update(std::string_view topic, const T& message, FieldList fields,
                 const LogOptions& options = {}) {
  return recording().update(topic, message, fields, options);
}
inline LogStatus clear(std::string_view topic, const ClearOptions& options = {}) {
  return recording().clear(topic, options);
}
LogStatus set_time(std::string_view timeline, auto time) {
  return recording().set_time(timeline, time);
}
inline LogStatus set_clock(std::optional<int64_t> time_ns) {
  return recording().set_clock(time_ns);
}
inline void reset_time(std::string_view timeline = {}) { recording().reset_time(timeline); }
inline Status flush() { return recording().flush(); }

}  // namespace tailrace
