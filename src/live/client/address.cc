#include "live/client/address.h"

#include <algorithm>

#include "base/errors.h"

namespace tailrace::live {

bool is_address(std::string_view text) {
  const std::string start = ascii_lower(text.substr(0, 6));
  return start.starts_with("ws://") || start.starts_with("wss://");
}

Result<Address> Address::parse(std::string_view text) {
  Address address{.shown = printable(text.substr(0, text.find('?')))};
  const auto wrong = [&](std::string_view why) {
    return invalid_argument(address.shown, ": ", why);
  };
  if (!is_address(text)) return wrong("an address starts with ws:// or wss://");
  address.is_secure = text[2] != ':';
  const std::string_view rest = text.substr(text.find("://") + 3);
  const size_t path = std::min(rest.find_first_of("/?"), rest.size());
  const std::string_view authority = rest.substr(0, path);
  if (authority.find('@') != std::string_view::npos) {
    return invalid_argument("an address takes no user or password: give a token as ?token=");
  }
  if (std::ranges::any_of(text, [](char c) { return c <= ' ' || c > '~' || c == '#'; })) {
    return wrong("spaces, # and letters outside ASCII must be percent-encoded");
  }
  address.authority = authority;
  address.target = concat(rest.substr(path).starts_with('/') ? "" : "/", rest.substr(path));

  const bool has_brackets = authority.starts_with('[');
  const size_t end = has_brackets ? authority.find(']') : authority.find(':');
  if (has_brackets && end == std::string_view::npos) return wrong("a ] is missing");
  address.host = has_brackets ? authority.substr(1, end - 1) : authority.substr(0, end);
  if (address.host.empty()) return wrong("it names no host");
  const std::string_view port = authority.substr(address.host.size() + (has_brackets ? 2 : 0));
  address.port = address.is_secure ? "443" : "80";
  if (port.empty()) return address;
  address.port = port.substr(1);
  if (port[0] == ':' && parse_integer<uint16_t>(address.port).value_or(0) > 0) return address;
  return wrong("the port must be from 1 to 65535");
}

}  // namespace tailrace::live
