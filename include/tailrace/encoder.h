#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>

namespace tailrace {

/// Describes a channel's messages, in MCAP's terms. With an empty encoding, there is no schema.
struct Schema {
  std::string name;
  std::string encoding;  ///< Such as "jsonschema", "protobuf" or "ros2msg".
  std::string data;

  bool operator==(const Schema&) const = default;
};

/// Specialise this to log a type of any encoding. A plain struct needs only a field table instead:
/// see fields.h. The members are static, and `time_ns` is the message's log time:
///
///     constexpr std::string_view encoding;
///     Schema schema();
///     size_t size(const T& message, int64_t time_ns);
///     void write(const T& message, int64_t time_ns, std::span<std::byte> out);  // Fills `out`.
///
/// These are optional:
///
///     Status check(const T& message);             // Refuses a message that makes no sense.
///     std::string_view key(const T& message);     // The last of each key is retained.
///     int64_t lifetime_ns(const T& message);      // If not 0, it is retained no longer.
///     bool is_keyframe(const T& message);         // Makes it a video stream.
///     std::vector<std::string> field_names();     // Lets update() refuse an unknown field.
///
/// Only schema() and field_names() run off the hot path. The rest should not allocate or throw.
/// They run inside the log call, on any number of threads at once, and the message is not kept
/// after it. size() and write() must not log to the same recording.
template <typename T>
struct Encoder {};

template <typename T>
concept Loggable = requires(const T& message, int64_t time_ns, std::span<std::byte> out) {
  { Encoder<T>::encoding } -> std::convertible_to<std::string_view>;
  { Encoder<T>::schema() } -> std::convertible_to<Schema>;
  { Encoder<T>::size(message, time_ns) } -> std::same_as<size_t>;
  Encoder<T>::write(message, time_ns, out);
};

}  // namespace tailrace
