#pragma once

#include <bit>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <type_traits>

namespace tailrace {

/// The type of an array's elements, where that is known only at run time. Files hold these numbers.
enum class ElementType : uint8_t {
  uint8 = 0,
  uint16 = 1,
  uint32 = 2,
  uint64 = 3,
  int8 = 4,
  int16 = 5,
  int32 = 6,
  int64 = 7,
  float16 = 8,
  float32 = 9,
  float64 = 10,
  boolean = 11,  ///< A byte each, 0 or 1.
};

/// In bytes; 0 for a value that is no ElementType.
constexpr size_t element_size(ElementType type) {
  switch (type) {
    case ElementType::boolean:
    case ElementType::uint8:
    case ElementType::int8: return 1;
    case ElementType::uint16:
    case ElementType::int16:
    case ElementType::float16: return 2;
    case ElementType::uint32:
    case ElementType::int32:
    case ElementType::float32: return 4;
    case ElementType::uint64:
    case ElementType::int64:
    case ElementType::float64: return 8;
  }
  return 0;
}

template <typename T>
concept ArrayElement = std::same_as<T, float> || std::same_as<T, double> ||
                       (std::integral<T> && !std::same_as<T, char> && sizeof(T) <= 8);

template <ArrayElement T>
constexpr ElementType element_type_of() {
  if (std::is_same_v<T, bool>) return ElementType::boolean;
  if (std::is_same_v<T, float>) return ElementType::float32;
  if (std::is_same_v<T, double>) return ElementType::float64;
  const ElementType narrowest = std::is_signed_v<T> ? ElementType::int8 : ElementType::uint8;
  return static_cast<ElementType>(static_cast<int>(narrowest) + std::countr_zero(sizeof(T)));
}

}  // namespace tailrace
