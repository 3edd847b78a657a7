#pragma once

#include <string>
#include <string_view>

namespace tailrace {

/// So that it can stand in a query or a cookie.
std::string percent_encode(std::string_view text);
/// A % that starts no code stays as it is.
std::string percent_decode(std::string_view text);

}  // namespace tailrace
