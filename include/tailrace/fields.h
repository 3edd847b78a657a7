#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "tailrace/detail/message_codec.h"
#include "tailrace/encoder.h"
#include "tailrace/field_table.h"

/// Makes a struct loggable, as a protobuf message of this name. Goes among its public members:
///
///     struct Battery {
///       double volts;
///       std::vector<float> cells;
///       TAILRACE_FIELDS("rover.Battery", volts, cells);
///     };
///
/// A member is a bool, an integer, a float, a double, an enum, a string, a contiguous range of
/// std::byte or a described struct; or a std::optional or a range of one of those.
#define TAILRACE_FIELDS(name, ...)                                                            \
  template <typename TailraceSelf>                                                            \
  static constexpr auto tailrace_fields() {                                                   \
    return ::tailrace::FieldTable(name,                                                       \
                                  TAILRACE_EACH(TAILRACE_MEMBER, TailraceSelf, __VA_ARGS__)); \
  }                                                                                           \
  static_assert(true, "takes the caller's semicolon")

/// The same for a struct that you cannot edit. Goes outside any namespace:
///
///     TAILRACE_FIELDS_OF(vendor::Imu, acceleration, temperature);
#define TAILRACE_FIELDS_OF(Type, ...)                 \
  template <>                                         \
  inline constexpr auto tailrace::field_table<Type> = \
      ::tailrace::FieldTable(#Type, TAILRACE_EACH(TAILRACE_MEMBER, Type, __VA_ARGS__))

/// Makes an enum read back by name, not as an integer. Goes outside any namespace:
///
///     TAILRACE_ENUM(rover::Mode, idle, driving, docked);
#define TAILRACE_ENUM(Type, ...)                                            \
  template <>                                                               \
  inline constexpr auto tailrace::detail::enum_values<Type> =               \
      ::std::array{TAILRACE_EACH(TAILRACE_ENUMERATOR, Type, __VA_ARGS__)};  \
  template <>                                                               \
  inline constexpr tailrace::EnumTable tailrace::enum_table<Type> = {#Type, \
                                                                     detail::enum_values<Type>}

// NOLINTBEGIN(bugprone-macro-parentheses): a type cannot stand in parentheses.
#define TAILRACE_MEMBER(Type, member) ::tailrace::field(#member, &Type::member)
#define TAILRACE_ENUMERATOR(Type, value) ::tailrace::EnumValue(#value, Type::value)
// NOLINTEND(bugprone-macro-parentheses)

// Gives `apply(Type, a), apply(Type, b), ...` for up to 256 names. A macro cannot call itself, so
// each step leaves the next one unexpanded, for a later rescan to take up.
#define TAILRACE_EACH(apply, Type, ...) TAILRACE_RESCAN(TAILRACE_STEP(apply, Type, __VA_ARGS__))
#define TAILRACE_STEP(apply, Type, first, ...) \
  apply(Type, first) __VA_OPT__(, TAILRACE_NEXT_STEP TAILRACE_PARENS(apply, Type, __VA_ARGS__))
#define TAILRACE_NEXT_STEP() TAILRACE_STEP
#define TAILRACE_PARENS ()
#define TAILRACE_RESCAN(...) TAILRACE_64(TAILRACE_64(TAILRACE_64(TAILRACE_64(__VA_ARGS__))))
#define TAILRACE_64(...) TAILRACE_16(TAILRACE_16(TAILRACE_16(TAILRACE_16(__VA_ARGS__))))
#define TAILRACE_16(...) TAILRACE_4(TAILRACE_4(TAILRACE_4(TAILRACE_4(__VA_ARGS__))))
#define TAILRACE_4(...) TAILRACE_1(TAILRACE_1(TAILRACE_1(TAILRACE_1(__VA_ARGS__))))
#define TAILRACE_1(...) __VA_ARGS__

namespace tailrace {

namespace detail {

/// Where TAILRACE_ENUM keeps what its EnumTable refers to.
template <typename Enum>
inline constexpr auto enum_values = Undescribed{};

}  // namespace detail

template <Described T>
struct Encoder<T> {
  static constexpr std::string_view encoding = "protobuf";

  static Schema schema() { return detail::protobuf_schema(detail::Codec<T>::info()); }
  static std::vector<std::string> field_names() {
    return detail::field_names(detail::Codec<T>::info());
  }

  static size_t size(const T& message, int64_t /*time_ns*/) {
    return detail::Codec<T>::size(message);
  }
  static void write(const T& message, int64_t /*time_ns*/, std::span<std::byte> out) {
    detail::Codec<T>::write(out.data(), message);
  }
};

}  // namespace tailrace
