#pragma once

#include <algorithm>
#include <bit>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <optional>
#include <ranges>
#include <string_view>
#include <type_traits>

#include "tailrace/detail/descriptor.h"

// How C++ values become protobuf fields. Writers fill memory that was measured first, and return
// the end of what they wrote. Zeros are written like any other value, so that a struct of floats
// has a constant size and is written without a branch.

namespace tailrace::detail {

static_assert(std::endian::native == std::endian::little, "Tailrace needs a little-endian CPU");

constexpr size_t varint_size(uint64_t value) { return (std::bit_width(value | 1) + 6) / 7; }

inline std::byte* put_varint(std::byte* out, uint64_t value) {
  for (; value >= 0x80; value >>= 7) *out++ = static_cast<std::byte>(value | 0x80);
  *out++ = static_cast<std::byte>(value);
  return out;
}

inline std::byte* put_bytes(std::byte* out, const void* data, size_t size) {
  if (size > 0) std::memcpy(out, data, size);  // An empty view may be null.
  return out + size;
}

enum class WireType : uint8_t { varint = 0, fixed64 = 1, delimited = 2, fixed32 = 5 };

/// Encodes one value, without its tag or length. A specialisation has `type`, `wire_type`,
/// `size(value)` and `write(out, value)`.
template <typename T>
struct Codec {};

template <typename T>
concept HasCodec = requires { Codec<T>::type; };

/// For values whose bytes in memory are their bytes on the wire.
template <typename T, ProtoType Type>
struct FixedCodec {
  static constexpr ProtoType type = Type;
  static constexpr WireType wire_type = sizeof(T) == 8 ? WireType::fixed64 : WireType::fixed32;

  static constexpr size_t size(T /*value*/) { return sizeof(T); }
  static std::byte* write(std::byte* out, T value) { return put_bytes(out, &value, sizeof value); }
};

template <typename T, ProtoType Type>
struct VarintCodec {
  static constexpr ProtoType type = Type;
  static constexpr WireType wire_type = WireType::varint;

  static constexpr size_t size(T value) { return varint_size(bits(value)); }
  static std::byte* write(std::byte* out, T value) { return put_varint(out, bits(value)); }

  static constexpr uint64_t bits(T value) {
    if constexpr (Type == ProtoType::sint32 || Type == ProtoType::sint64) {
      const auto wide = static_cast<int64_t>(value);  // NOLINT(bugprone-signed-char-misuse)
      return static_cast<uint64_t>(wide) << 1 ^ static_cast<uint64_t>(wide >> 63);
    } else if constexpr (Type == ProtoType::enumeration) {
      return static_cast<uint64_t>(static_cast<int32_t>(value));
    } else {
      return static_cast<uint64_t>(value);
    }
  }
};

template <std::integral T>
constexpr ProtoType integer_type() {
  if (std::is_same_v<T, bool>) return ProtoType::boolean;
  if (std::is_signed_v<T>) return sizeof(T) == 8 ? ProtoType::sint64 : ProtoType::sint32;
  return sizeof(T) == 8 ? ProtoType::uint64 : ProtoType::uint32;
}

template <typename Enum>
constexpr ProtoType enum_type() {
  if (enum_table<Enum>.values.empty()) return integer_type<std::underlying_type_t<Enum>>();
  return ProtoType::enumeration;
}

template <>
struct Codec<float> : FixedCodec<float, ProtoType::float32> {};
template <>
struct Codec<double> : FixedCodec<double, ProtoType::float64> {};

/// A plain char is left out: it may be a letter or a number, and its sign depends on the CPU.
template <std::integral T>
  requires(!std::is_same_v<T, char> && sizeof(T) <= 8)
struct Codec<T> : VarintCodec<T, integer_type<T>()> {};

template <typename T>
  requires std::is_enum_v<T>
struct Codec<T> : VarintCodec<T, enum_type<T>()> {
  static_assert(sizeof(T) <= 4 || enum_table<T>.values.empty(),
                "Tailrace can name the values of an enum of at most 32 bits");
};

template <typename T, typename Element>
concept ContiguousOf =
    std::ranges::contiguous_range<const T> && std::same_as<std::ranges::range_value_t<T>, Element>;

/// Text and bytes. A C array of char ends at its first zero, if it has one.
template <typename T>
  requires(!Described<T> && (ContiguousOf<T, char> || ContiguousOf<T, std::byte>))
struct Codec<T> {
  static constexpr ProtoType type = ContiguousOf<T, char> ? ProtoType::string : ProtoType::bytes;
  static constexpr WireType wire_type = WireType::delimited;

  static size_t size(const T& value) {
    if constexpr (std::is_array_v<T> && type == ProtoType::string) {
      return static_cast<size_t>(std::ranges::find(value, '\0') - value);
    } else {
      return std::ranges::size(value);
    }
  }
  static std::byte* write(std::byte* out, const T& value) {
    return put_bytes(out, std::ranges::data(value), size(value));
  }
};

/// Encodes a member as a field: one value, an optional one, or a list. `tag` is from tag_of().
template <typename T>
struct FieldCodec {};

template <typename T>
concept HasFieldCodec = requires { typename FieldCodec<T>::Value; };

template <typename T>
constexpr uint32_t tag_of(uint32_t number) {
  return number << 3 | static_cast<uint32_t>(FieldCodec<T>::wire_type);
}

template <HasCodec T>
struct FieldCodec<T> {
  using Value = T;
  static constexpr Cardinality cardinality = Cardinality::one;
  static constexpr WireType wire_type = Codec<T>::wire_type;

  static size_t size(uint32_t tag, const T& value) {
    const size_t length = Codec<T>::size(value);
    return varint_size(tag) + (wire_type == WireType::delimited ? varint_size(length) : 0) + length;
  }
  static std::byte* write(std::byte* out, uint32_t tag, const T& value) {
    out = put_varint(out, tag);
    if constexpr (wire_type == WireType::delimited) out = put_varint(out, Codec<T>::size(value));
    return Codec<T>::write(out, value);
  }
};

template <HasCodec T>
struct FieldCodec<std::optional<T>> {
  using Value = T;
  static constexpr Cardinality cardinality = Cardinality::optional;
  static constexpr WireType wire_type = Codec<T>::wire_type;

  static size_t size(uint32_t tag, const std::optional<T>& value) {
    return value ? FieldCodec<T>::size(tag, *value) : 0;
  }
  static std::byte* write(std::byte* out, uint32_t tag, const std::optional<T>& value) {
    return value ? FieldCodec<T>::write(out, tag, *value) : out;
  }
};

template <typename T>
concept List =
    !HasCodec<T> && std::ranges::forward_range<const T> && HasCodec<std::ranges::range_value_t<T>>;

/// Numbers are packed behind one tag. Other values each have their own.
template <List T>
struct FieldCodec<T> {
  using Value = std::ranges::range_value_t<T>;
  static constexpr Cardinality cardinality = Cardinality::repeated;
  static constexpr WireType wire_type = WireType::delimited;

  static size_t size(uint32_t tag, const T& list) {
    if constexpr (is_packed) {
      const size_t length = packed_size(list);
      return length == 0 ? 0 : varint_size(tag) + varint_size(length) + length;
    } else {
      size_t total = 0;
      for (const Value& value : list) total += FieldCodec<Value>::size(tag, value);
      return total;
    }
  }

  static std::byte* write(std::byte* out, uint32_t tag, const T& list) {
    if constexpr (is_packed) {
      const size_t length = packed_size(list);
      if (length == 0) return out;
      out = put_varint(put_varint(out, tag), length);
      if constexpr (is_fixed && std::ranges::contiguous_range<const T>) {
        out = put_bytes(out, std::ranges::data(list), length);
      } else {
        for (const Value value : list) out = Codec<Value>::write(out, value);
      }
    } else {
      for (const Value& value : list) out = FieldCodec<Value>::write(out, tag, value);
    }
    return out;
  }

 private:
  static constexpr bool is_packed = Codec<Value>::wire_type != WireType::delimited;
  static constexpr bool is_fixed = is_packed && Codec<Value>::wire_type != WireType::varint;

  static size_t packed_size(const T& list) {
    if constexpr (is_fixed) {
      return static_cast<size_t>(std::ranges::distance(list)) * sizeof(Value);
    } else {
      size_t total = 0;
      for (const Value value : list) total += Codec<Value>::size(value);
      return total;
    }
  }
};

}  // namespace tailrace::detail
