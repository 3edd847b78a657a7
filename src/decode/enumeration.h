#pragma once

#include <algorithm>
#include <cstdint>
#include <map>
#include <string>

#include "base/text.h"
#include "decode/builder.h"

namespace tailrace::decode {

/// Spells an enum's values in a utf8 column.
class Enumeration {
 public:
  /// Of two names for one number, the earlier stays. `name` must be valid UTF-8.
  void add(int64_t number, std::string_view name) {
    names_.emplace(number, name);
    longest_name_ = std::max(longest_name_, name.size());
  }
  size_t longest_name() const { return longest_name_; }

  /// Adds a row: the name of `number`, or else its digits.
  void put(std::integral auto number, Builder& out) const {
    if (const auto name = names_.find(static_cast<int64_t>(number)); name != names_.end()) {
      out.values().append(to_bytes(name->second));
    } else {
      out.values().append(to_bytes(concat(number)));
    }
    out.close_bytes();
  }

 private:
  std::map<int64_t, std::string> names_;
  size_t longest_name_ = 0;
};

}  // namespace tailrace::decode
