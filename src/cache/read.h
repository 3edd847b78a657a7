#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "base/time.h"

namespace tailrace::cache {

using StoreId = uint64_t;

/// One thing that a function looked at.
struct Read {
  enum class Kind : uint8_t {
    range,
    latest,   ///< Unlike a range, it is hidden by a static clear.
    schema,   ///< A topic's channels, and so whether it exists.
    catalog,  ///< Which recordings and topics there are.
    input,
  };

  Kind kind = Kind::range;
  StoreId store = 0;  ///< 0 for the catalog and for inputs.
  std::string topic;  ///< Or the input's name.

  // Only for rows.
  std::string field;  ///< Empty for all.
  std::string timeline;
  TimeRange times;  ///< Empty if the data is static.

  bool is_of_rows() const { return kind == Kind::range || kind == Kind::latest; }
  size_t bytes() const { return sizeof *this + topic.size() + field.size() + timeline.size(); }
};

/// Joins the reads that overlap or repeat.
void simplify(std::vector<Read>& reads);

}  // namespace tailrace::cache
