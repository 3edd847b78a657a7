#include "tailrace/types/basic.h"

#include "base/bytes.h"
#include "types/adapter.h"
#include "types/foxglove.h"

namespace tailrace {
namespace {

// The public enums are left free for users to describe.
enum class WireLevel : uint8_t {};
enum class WireElementType : uint8_t {};

constexpr auto levels = std::to_array<EnumValue>({
    {"UNKNOWN", LogLevel::unknown},
    {"DEBUG", LogLevel::debug},
    {"INFO", LogLevel::info},
    {"WARNING", LogLevel::warning},
    {"ERROR", LogLevel::error},
    {"FATAL", LogLevel::fatal},
});

/// Under numpy's names.
constexpr auto element_types = std::to_array<EnumValue>({
    {"uint8", ElementType::uint8},
    {"uint16", ElementType::uint16},
    {"uint32", ElementType::uint32},
    {"uint64", ElementType::uint64},
    {"int8", ElementType::int8},
    {"int16", ElementType::int16},
    {"int32", ElementType::int32},
    {"int64", ElementType::int64},
    {"float16", ElementType::float16},
    {"float32", ElementType::float32},
    {"float64", ElementType::float64},
    {"bool", ElementType::boolean},
});

struct WireLog {
  foxglove::Timestamp timestamp;
  WireLevel level;
  std::string_view message;
  std::string_view name;
  std::string_view file;
  foxglove::Fixed32 line;
  TAILRACE_FIELDS("foxglove.Log", timestamp, level, message, name, file, line);
};

struct WireTensor {
  std::span<const uint64_t> shape;
  std::span<const std::string_view> dimension_names;
  WireElementType element_type;
  Bytes data;
  TAILRACE_FIELDS("tailrace.Tensor", shape, dimension_names, element_type, data);
};

/// Nothing if it overflows.
std::optional<uint64_t> size_in_bytes(const Tensor& tensor) {
  if (std::ranges::count(tensor.shape, 0) > 0) return 0;
  uint64_t size = element_size(tensor.element_type);
  for (const uint64_t extent : tensor.shape) {
    if (__builtin_mul_overflow(size, extent, &size)) return std::nullopt;
  }
  return size;
}

}  // namespace

template <>
constexpr EnumTable enum_table<WireLevel> = foxglove::nested_enum("Level", levels);
template <>
constexpr EnumTable enum_table<WireElementType> =
    foxglove::nested_enum("ElementType", element_types);

namespace detail {

template <>
struct Adapter<TextLog> {
  static constexpr std::string_view name = "TextLog";

  static Status check(const TextLog& log) {
    if (log.level <= LogLevel::fatal) return {};
    return invalid_argument("level is ", static_cast<int>(log.level), ", which is no LogLevel");
  }

  static WireLog to_wire(const TextLog& log, int64_t time_ns) {
    return {.timestamp = foxglove::timestamp_of(log, time_ns),
            .level = static_cast<WireLevel>(log.level),
            .message = log.message,
            .name = log.name,
            .file = log.file,
            .line = foxglove::Fixed32{log.line}};
  }
};

template <>
struct Adapter<Tensor> {
  static constexpr std::string_view name = "Tensor";

  static Status check(const Tensor& tensor) {
    if (element_size(tensor.element_type) == 0) return invalid_argument("element_type is unknown");
    const size_t names = tensor.dimension_names.size();
    if (names != 0 && names != tensor.shape.size()) {
      return invalid_argument("dimension_names has ", count_of(names, "name"), " for a shape of ",
                              count_of(tensor.shape.size(), "dimension"));
    }
    const std::optional<uint64_t> size = size_in_bytes(tensor);
    if (!size) return invalid_argument("shape has more elements than memory can hold");
    if (*size == tensor.data.size()) return {};
    return invalid_argument("data has ", count_of(tensor.data.size(), "byte"),
                            ", but shape and element_type need ", *size);
  }

  static WireTensor to_wire(const Tensor& tensor, int64_t /*time_ns*/) {
    return {tensor.shape, tensor.dimension_names, static_cast<WireElementType>(tensor.element_type),
            tensor.data};
  }
};

template struct BuiltinEncoder<TextLog>;
template struct BuiltinEncoder<Tensor>;

}  // namespace detail
}  // namespace tailrace
