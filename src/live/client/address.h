#pragma once

#include <string>
#include <string_view>

#include "tailrace/status.h"

namespace tailrace::live {

/// Whether it starts with ws:// or wss://.
bool is_address(std::string_view text);

struct Address {
  static Result<Address> parse(std::string_view text);

  bool is_secure = false;
  std::string host;  ///< An IPv6 address has no brackets.
  std::string port;
  std::string authority;  ///< The two as they were given.
  std::string target;     ///< The path and the query.
  std::string shown;      ///< All but the query, which may hold a token.
};

}  // namespace tailrace::live
