#pragma once

#include <string>
#include <string_view>

#include "base/text.h"

namespace tailrace::decode {

/// The start of some input, in quotes and fit for an error's message.
inline std::string excerpt(std::string_view text) {
  constexpr size_t shown = 80;
  return concat('\'', printable(text.substr(0, shown)), text.size() > shown ? "...'" : "'");
}

}  // namespace tailrace::decode
