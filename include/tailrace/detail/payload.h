#pragma once

#include <algorithm>
#include <ranges>
#include <string>
#include <string_view>
#include <vector>

#include "tailrace/encoder.h"
#include "tailrace/status.h"

namespace tailrace {
namespace detail {

/// The Encoder of messages that are encoded already.
struct Verbatim {
  static Schema schema() { return {}; }

  static std::span<const std::byte> bytes_of(const auto& message) {
    if constexpr (std::convertible_to<decltype(message), std::string_view>) {
      return std::as_bytes(std::span(std::string_view(message)));
    } else {
      return std::as_bytes(std::span(message));
    }
  }
  static size_t size(const auto& message, int64_t /*time_ns*/) { return bytes_of(message).size(); }
  static void write(const auto& message, int64_t /*time_ns*/, std::span<std::byte> out) {
    std::ranges::copy(bytes_of(message), out.begin());
  }
};

template <typename T>
concept ByteRange =
    std::ranges::contiguous_range<T> && (std::same_as<std::ranges::range_value_t<T>, std::byte> ||
                                         std::same_as<std::ranges::range_value_t<T>, uint8_t>);

}  // namespace detail

// Text and bytes have these encodings only on a channel that declares none.

template <std::convertible_to<std::string_view> T>
struct Encoder<T> : detail::Verbatim {
  static constexpr std::string_view encoding = "json";
};

template <detail::ByteRange T>
struct Encoder<T> : detail::Verbatim {
  static constexpr std::string_view encoding = "application/octet-stream";
};

namespace detail {

/// All that is the same for every message of a type. It is known by its address.
struct MessageType {
  std::string encoding;
  Schema schema;
  std::vector<std::string> field_names;  ///< Empty if they are unknown.
  bool is_verbatim = false;
  bool is_video = false;
  bool is_keyed = false;

  bool operator==(const MessageType&) const = default;
};

/// A message that has not been encoded yet, with its type erased.
struct Payload {
  const MessageType* type = nullptr;
  const void* message = nullptr;
  size_t (*size)(const void* message, int64_t time_ns) = nullptr;
  void (*write)(const void* message, int64_t time_ns, std::span<std::byte> out) = nullptr;
  Status (*check)(const void* message) = nullptr;  ///< May be null.
  std::string_view key;
  bool is_keyframe = false;
  int64_t lifetime_ns = 0;
};

template <typename T>
concept Video = requires(const T& message) { Encoder<T>::is_keyframe(message); };

template <typename T>
concept Keyed = requires(const T& message) { Encoder<T>::key(message); };

template <Loggable T>
const MessageType* type_of() {
  // Never freed, since static destructors may still log.
  static const MessageType* const type = [] {
    auto* made = new MessageType{std::string(Encoder<T>::encoding),
                                 Encoder<T>::schema(),
                                 {},
                                 std::derived_from<Encoder<T>, Verbatim>,
                                 Video<T>,
                                 Keyed<T>};
    if constexpr (requires { Encoder<T>::field_names(); }) {
      made->field_names = Encoder<T>::field_names();
    }
    return made;
  }();
  return type;
}

/// Refers to `message`.
template <Loggable T>
Payload payload_of(const T& message) {
  Payload payload;
  payload.type = type_of<T>();
  payload.message = static_cast<const void*>(&message);
  payload.size = [](const void* erased, int64_t time_ns) {
    return Encoder<T>::size(*static_cast<const T*>(erased), time_ns);
  };
  payload.write = [](const void* erased, int64_t time_ns, std::span<std::byte> out) {
    Encoder<T>::write(*static_cast<const T*>(erased), time_ns, out);
  };
  if constexpr (requires { Encoder<T>::check(message); }) {
    payload.check = [](const void* erased) {
      return Encoder<T>::check(*static_cast<const T*>(erased));
    };
  }
  if constexpr (Keyed<T>) payload.key = Encoder<T>::key(message);
  if constexpr (requires { Encoder<T>::lifetime_ns(message); }) {
    payload.lifetime_ns = Encoder<T>::lifetime_ns(message);
  }
  if constexpr (Video<T>) payload.is_keyframe = Encoder<T>::is_keyframe(message);
  return payload;
}

}  // namespace detail
}  // namespace tailrace
