#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <optional>
#include <string_view>

#include "tailrace/element_type.h"

// Arrays whose element type is known only at run time.

namespace tailrace::views {

/// numpy's names, in the order of ElementType.
inline constexpr auto element_type_names =
    std::to_array<std::string_view>({"uint8", "uint16", "uint32", "uint64", "int8", "int16",
                                     "int32", "int64", "float16", "float32", "float64", "bool"});

inline std::string_view name_of(ElementType type) {
  return element_type_names.at(static_cast<size_t>(type));
}

inline std::optional<ElementType> find_element_type(std::string_view name) {
  const auto* found = std::ranges::find(element_type_names, name);
  if (found == element_type_names.end()) return std::nullopt;
  return static_cast<ElementType>(found - element_type_names.begin());
}

/// IEEE 754's binary16.
struct Half {
  uint16_t bits = 0;

  explicit operator double() const {
    const int exponent = bits >> 10 & 0x1F;
    const int fraction = bits & 0x3FF;
    const double sign = (bits & 0x8000) != 0 ? -1 : 1;
    if (exponent == 0x1F) return fraction == 0 ? sign * HUGE_VAL : std::nan("");
    if (exponent == 0) return sign * fraction * 0x1p-24;
    return sign * (0x400 + fraction) * (1 << exponent) * 0x1p-25;
  }
};

/// Calls `visit` with a zero of the type that holds such an element.
auto visit_element_type(ElementType type, const auto& visit) {
  switch (type) {
    case ElementType::uint16: return visit(uint16_t{});
    case ElementType::uint32: return visit(uint32_t{});
    case ElementType::uint64: return visit(uint64_t{});
    case ElementType::int8: return visit(int8_t{});
    case ElementType::int16: return visit(int16_t{});
    case ElementType::int32: return visit(int32_t{});
    case ElementType::int64: return visit(int64_t{});
    case ElementType::float16: return visit(Half{});
    case ElementType::float32: return visit(float{});
    case ElementType::float64: return visit(double{});
    default: return visit(uint8_t{});
  }
}

}  // namespace tailrace::views
