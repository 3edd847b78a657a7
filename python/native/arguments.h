#pragma once

#include <algorithm>
#include <chrono>
#include <limits>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "native/errors.h"

// Each function converts a Python value, or raises a TypeError or ValueError that names it.
// nanobind's own conversions would only say that no signature fits.

namespace tailrace::python {

/// Of an argument, or of a member of a message.
struct Name {
  Name(const char* argument) : member(argument) {}
  Name(std::string_view owner_name, std::string_view member_name)
      : owner(owner_name), member(member_name) {}

  std::string text() const { return concat(owner, owner.empty() ? "" : ": ", member); }

  std::string_view owner;
  std::string_view member;
};

[[noreturn]] void refuse_type(nb::handle value, const Name& name, std::string_view wanted);

bool to_bool(nb::handle value, const Name& name);
double to_number(nb::handle value, const Name& name);
int64_t to_integer(nb::handle value, const Name& name, int64_t least, int64_t most);

inline int64_t to_int64(nb::handle value, const Name& name) {
  using Limits = std::numeric_limits<int64_t>;
  return to_integer(value, name, Limits::min(), Limits::max());
}
inline uint32_t to_uint32(nb::handle value, const Name& name) {
  return static_cast<uint32_t>(to_integer(value, name, 0, std::numeric_limits<uint32_t>::max()));
}
inline uint64_t to_count(nb::handle value, const Name& name) {
  return to_integer(value, name, 0, std::numeric_limits<int64_t>::max());
}

/// Valid for as long as `value` lives.
std::string_view to_text(nb::handle value, const Name& name);
/// From several strings, or from one.
std::vector<std::string> to_texts(nb::handle value, const Name& name);
std::map<std::string, std::string> to_text_map(nb::handle value, const Name& name);

/// The items of any iterable but text.
nb::tuple to_tuple(nb::handle value, const Name& name, std::string_view wanted);

/// From seconds, a timedelta or a timedelta64.
std::chrono::nanoseconds to_duration(nb::handle value, const Name& name);
/// From seconds since the Unix epoch, a datetime or a datetime64.
std::chrono::sys_time<std::chrono::nanoseconds> to_timestamp(nb::handle value, const Name& name);

size_t to_choice(nb::handle value, const Name& name, std::span<const std::string_view> choices);

/// From the name of an enumerator. `Names` has them in the order of their values, from 0.
template <typename Enum, const auto& Names>
Enum to_enum(nb::handle value, const Name& name) {
  return static_cast<Enum>(to_choice(value, name, Names));
}

/// Nothing for None.
template <typename Convert>
auto to_optional(const Convert& convert, nb::handle value, const Name& name) {
  return value.is_none() ? std::nullopt : std::optional(convert(value, name));
}

}  // namespace tailrace::python
