#pragma once

#include <cstdint>
#include <span>
#include <string_view>

#include "tailrace/fields.h"

/// Foxglove's protobuf schemas as described structs. This file has the parts that several share.
/// Fields are listed in the order of their numbers, which is not always that of Foxglove's files.
namespace tailrace::foxglove {

// Integers that the schemas encode in other ways than a field table does.
enum class Fixed32 : uint32_t {};
enum class Int32 : int32_t {};
enum class Int64 : int64_t {};

}  // namespace tailrace::foxglove

namespace tailrace::detail {

template <>
struct Codec<foxglove::Fixed32> : FixedCodec<foxglove::Fixed32, ProtoType::fixed32> {};
template <>
struct Codec<foxglove::Int32> : VarintCodec<foxglove::Int32, ProtoType::int32> {};
template <>
struct Codec<foxglove::Int64> : VarintCodec<foxglove::Int64, ProtoType::int64> {};

}  // namespace tailrace::detail

namespace tailrace::foxglove {

struct Timestamp {
  Int64 seconds;
  Int32 nanos;
  TAILRACE_FIELDS("google.protobuf.Timestamp", seconds, nanos);
};

struct Duration {
  Int64 seconds;
  Int32 nanos;
  TAILRACE_FIELDS("google.protobuf.Duration", seconds, nanos);
};

struct KeyValuePair {
  std::string_view key;
  std::string_view value;
  TAILRACE_FIELDS("foxglove.KeyValuePair", key, value);
};

inline constexpr int64_t ns_per_second = 1'000'000'000;

constexpr Duration to_duration(int64_t ns) {
  return {Int64{ns / ns_per_second}, static_cast<Int32>(ns % ns_per_second)};
}

/// The message's own time if it has one, or else the log time.
constexpr Timestamp timestamp_of(const auto& message, int64_t log_time_ns) {
  const int64_t ns = message.timestamp_ns.value_or(log_time_ns);
  // Nanoseconds count forwards even before 1970.
  const int64_t borrow = ns % ns_per_second < 0 ? 1 : 0;
  return {Int64{ns / ns_per_second - borrow},
          static_cast<Int32>(ns % ns_per_second + borrow * ns_per_second)};
}

/// The table of an enum that its message declares.
constexpr EnumTable nested_enum(std::string_view name, std::span<const EnumValue> values) {
  return {.name = name, .values = values, .is_nested = true};
}

}  // namespace tailrace::foxglove
