#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

#include "tailrace/element_type.h"
#include "tailrace/fields.h"
#include "tailrace/types/builtin.h"

namespace tailrace {

// NOLINTBEGIN(readability-redundant-member-init): see builtin.h.

/// One number, as in `Scalars{24.1}`, or several, as in `Scalars{.values = torques}`.
struct Scalars {
  std::optional<double> value = {};
  std::span<const double> values = {};
  TAILRACE_FIELDS("tailrace.Scalars", value, values);
};

enum class LogLevel : uint8_t { unknown, debug, info, warning, error, fatal };

/// A line of a program's log.
struct TextLog {
  std::string_view message = {};
  LogLevel level = LogLevel::info;
  std::string_view name = {};  ///< Of the process or logger.
  std::string_view file = {};
  uint32_t line = 0;
  std::optional<int64_t> timestamp_ns = {};
};

/// An array of any number of dimensions.
struct Tensor {
  std::span<const uint64_t> shape = {};                    ///< The outermost dimension first.
  std::span<const std::string_view> dimension_names = {};  ///< None, or one for each dimension.
  ElementType element_type = ElementType::float32;
  std::span<const std::byte> data = {};  ///< In row-major order, without gaps.
};

// NOLINTEND(readability-redundant-member-init)

template <>
struct Encoder<TextLog> : detail::BuiltinEncoder<TextLog> {};
template <>
struct Encoder<Tensor> : detail::BuiltinEncoder<Tensor> {};

}  // namespace tailrace
