#pragma once

#include <bit>
#include <optional>
#include <vector>

#include "base/bytes.h"
#include "decode/xcdr_type.h"

namespace tailrace::decode::xcdr {

inline constexpr size_t header_size = 4;

/// What the header of a message says.
struct Encapsulation {
  /// None if `kind`, the header's first two bytes, is not a kind of CDR.
  static std::optional<Encapsulation> of(uint64_t kind);

  bool is_version_2 = false;
  Extensibility extensibility = Extensibility::fixed;  ///< Of the top-level type.
  std::endian order = std::endian::little;
};

/// The points on which writers differ, and which a message does not state.
struct Dialect {
  enum class WideString {
    bytes,       ///< The size in bytes, then units of two bytes, as XTypes has it.
    units,       ///< The number of units, then units of two bytes: Fast CDR 2.
    wide_units,  ///< The number of units, then units of four bytes: Fast CDR 1 and ROS 2.
  };

  /// Of nested types with no annotation.
  Extensibility unmarked = Extensibility::fixed;
  WideString wide_string = WideString::bytes;
  /// Fast CDR, unlike Cyclone DDS,
  /// - gives no size to a collection of enums or bitmasks, nor to a map whose values are numbers;
  /// - in version 1, goes on aligning from a parameter's start after that has ended.
  bool is_fast_cdr = false;
  /// Cyclone DDS for Python gives every enum four bytes in version 1, whatever its @bit_bound.
  bool widens_enums = false;
};

/// Lists the dialects in which one type's messages differ, the likeliest first.
class Dialects {
 public:
  explicit Dialects(const Node& root);

  const std::vector<Dialect>& of(const Encapsulation& header) const {
    if (!header.is_version_2) return version_1_;
    return header.extensibility == Extensibility::fixed ? plain_ : delimited_;
  }

 private:
  std::vector<Dialect> version_1_;
  std::vector<Dialect> plain_;
  std::vector<Dialect> delimited_;
};

/// Whether version 2 puts its size in bytes before a collection.
bool is_delimited(const Node& collection, bool is_fast_cdr);

}  // namespace tailrace::decode::xcdr
