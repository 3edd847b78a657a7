#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "columns/column.h"
#include "decode/enumeration.h"
#include "decode/limits.h"

/// The extended CDR of OMG's DDS-XTypes, in both its versions.
namespace tailrace::decode::xcdr {

enum class Extensibility { unmarked, fixed, appendable, by_id };  ///< `by_id` is @mutable.

/// A member or a collection's item, with its type resolved all the way down.
struct Node {
  enum class Kind {
    primitive,
    bitmask,
    long_double,
    enumeration,
    string,
    wstring,
    array,
    sequence,
    map,
    structure,
    choice,  ///< A union.
  };

  bool is_collection() const {
    return kind == Kind::array || kind == Kind::sequence || kind == Kind::map;
  }

  std::string name;
  Kind kind = Kind::structure;
  bool is_optional = false;
  Extensibility extensibility = Extensibility::unmarked;
  /// In bytes, of a number or enum. A struct with no members has 1 if ROS 2 gave it a byte.
  uint32_t width = 0;
  uint32_t count = 0;  ///< Of an array.

  /// A collection has its one item, which for a map is a struct of key and value. A union's first
  /// member is its discriminator.
  std::vector<Node> members;
  /// Indexes in `members`: a struct's by member id, a union's by the bits of the discriminator.
  std::map<uint64_t, size_t> places;
  std::optional<size_t> default_place;
  std::shared_ptr<const Enumeration> names;

  ColumnType type;
  uint64_t cost = cell_cost;  ///< Of one value, if its collections are empty.
};

}  // namespace tailrace::decode::xcdr
