#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <tuple>
#include <type_traits>

// The vocabulary of descriptions. Include fields.h, which also makes described structs loggable.
// Tables are constants, and the names and values that they view must be static. A getter runs
// inside the log call, more than once, on any number of threads at once.

namespace tailrace {

template <typename Getter>
struct TableField {
  std::string_view name;
  Getter getter;
  uint32_t number;

  template <typename T>
  constexpr decltype(auto) of(const T& message) const {
    if constexpr (std::is_member_object_pointer_v<Getter>) {
      return message.*getter;
    } else if constexpr (std::is_member_function_pointer_v<Getter>) {
      return (message.*getter)();
    } else {
      return getter(message);
    }
  }
};

/// `getter` is a pointer to a member, or a function of the struct that gives the same value each
/// time. The protobuf field number is by default the field's place in its table, from 1.
template <typename Getter>
constexpr TableField<Getter> field(std::string_view name, Getter getter, uint32_t number = 0) {
  return {name, getter, number};
}

/// A message's name, such as "rover.Battery", and its fields.
template <typename... Getters>
struct FieldTable {
  constexpr explicit FieldTable(std::string_view message_name, TableField<Getters>... list)
      : name(message_name), fields(list...) {
    const auto number_by_place = [](auto&... each) {
      [[maybe_unused]] uint32_t place = 0;
      ((++place, each.number = each.number == 0 ? place : each.number), ...);
    };
    std::apply(number_by_place, fields);
  }

  std::string_view name;
  std::tuple<TableField<Getters>...> fields;
};

struct EnumValue {
  template <typename Enum>
  constexpr EnumValue(std::string_view value_name, Enum value)
      : name(value_name), number(static_cast<int32_t>(value)) {}

  std::string_view name;
  int32_t number;
};

/// The names of an enum's values.
struct EnumTable {
  std::string_view name;
  std::span<const EnumValue> values;
  /// Declares it inside the message that uses it, to match an existing schema.
  bool is_nested = false;
};

namespace detail {

struct Undescribed {};

template <typename T>
constexpr auto own_field_table() {
  if constexpr (requires { T::template tailrace_fields<T>(); }) {
    return T::template tailrace_fields<T>();
  } else {
    return Undescribed{};
  }
}

}  // namespace detail

/// The FieldTable of T. The macros in fields.h set it, or you can specialise it yourself.
template <typename T>
inline constexpr auto field_table = detail::own_field_table<T>();

/// The EnumTable of an enum. Without one, its values are logged as integers.
template <typename Enum>
inline constexpr EnumTable enum_table = {};

template <typename T>
concept Described = std::is_class_v<T> && requires { field_table<T>.fields; };

}  // namespace tailrace
