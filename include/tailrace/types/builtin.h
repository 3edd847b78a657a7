#pragma once

#include <cstddef>
#include <cstdint>
#include <ranges>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "tailrace/encoder.h"
#include "tailrace/status.h"

// What the built-in types share. Their members all have initialisers, even empty ones, so that
// leaving one out draws no warning under -Wextra.

namespace tailrace {

/// A view of the bytes of a vector, array, string or span.
template <std::ranges::contiguous_range Range>
std::span<const std::byte> bytes_of(const Range& values) {
  return std::as_bytes(std::span(values));
}

namespace detail {

/// Compiled into the library, once for each type.
template <typename T>
struct BuiltinEncoder {
  static constexpr std::string_view encoding = "protobuf";

  static Schema schema();
  static std::vector<std::string> field_names();
  static Status check(const T& message);
  static size_t size(const T& message, int64_t time_ns);
  static void write(const T& message, int64_t time_ns, std::span<std::byte> out);
};

}  // namespace detail

}  // namespace tailrace
