#include "live/gate.h"

#include <arpa/inet.h>
#include <unistd.h>

#include <algorithm>
#include <array>

#include "base/errors.h"
#include "base/percent_encoding.h"

namespace tailrace::live {
namespace {

constexpr size_t max_token_length = 512;

enum class Reach { none, loopback, further };

/// How far an IP address can be reached from. `none` for any other text.
Reach reach_of(const std::string& address) {
  if (in_addr v4{}; ::inet_pton(AF_INET, address.c_str(), &v4) == 1) {
    return ntohl(v4.s_addr) >> 24 == 127 ? Reach::loopback : Reach::further;
  }
  in6_addr v6{};
  if (::inet_pton(AF_INET6, address.c_str(), &v6) != 1) return Reach::none;
  return IN6_IS_ADDR_LOOPBACK(&v6) ? Reach::loopback : Reach::further;
}

/// Without its port, which may be a tunnel's, and without the brackets of an IPv6 address.
std::string name_in(const std::string& host) {
  return host.starts_with('[') ? host.substr(1, host.find(']') - 1)
                               : host.substr(0, host.find(':'));
}

std::string machine_name() {
  std::array<char, 256> name{};
  ::gethostname(name.data(), name.size() - 1);
  return ascii_lower(name.data());
}

/// Takes as long wherever they differ.
bool are_equal_in_secret(std::string_view secret, std::string_view guess) {
  size_t difference = secret.size() ^ guess.size();
  for (size_t i = 0; i < guess.size(); ++i) {
    difference |= static_cast<unsigned char>(guess[i] ^ secret[i % secret.size()]);
  }
  return difference == 0;
}

Status check_token(const Admission& admission) {
  const std::string& token = admission.token;
  if (admission.no_token && !token.empty()) {
    return invalid_argument("give a token or say that there is none, but not both");
  }
  if (token.size() > max_token_length ||
      std::ranges::any_of(token, [](char c) { return c <= ' ' || c > '~'; })) {
    return invalid_argument("a token is up to ", max_token_length,
                            " printable ASCII characters, with no space");
  }
  if (reach_of(admission.host) == Reach::loopback || admission.no_token || !token.empty())
    return {};
  return invalid_argument("other machines can reach ", admission.host,
                          ": give a token, or say that there is none (no_token, --no-token)");
}

}  // namespace

Result<Gate> Gate::create(Admission admission) {
  if (admission.host == "localhost") admission.host = "127.0.0.1";
  if (reach_of(admission.host) == Reach::none) {
    return invalid_argument("the host must be an IP address, such as 0.0.0.0, not \"",
                            printable(admission.host), '"');
  }
  TR_TRY(check_token(admission));
  for (std::string& origin : admission.allow_origins) {
    const size_t mark = origin.find("://");
    if (mark != std::string::npos && origin.size() > mark + 3 && origin.ends_with('/')) {
      origin.pop_back();
    }
    if (mark == std::string::npos || origin.find_first_of("/*", mark + 3) != std::string::npos) {
      return invalid_argument("an origin is such as https://example.org:8080, not \"",
                              printable(origin), '"');
    }
    origin = ascii_lower(origin);
  }
  for (std::string& host : admission.allow_hosts) host = name_in(ascii_lower(host));
  return Gate(std::move(admission));
}

std::string Gate::authority(uint16_t port) const {
  const std::string& host = admission_.host;
  if (host == "0.0.0.0") return concat("127.0.0.1:", port);
  if (host == "::") return concat("[::1]:", port);
  return host.find(':') == std::string::npos ? concat(host, ":", port)
                                             : concat("[", host, "]:", port);
}

bool Gate::knows_host(const std::string& host) const {
  const std::string name = name_in(host);
  if (!admission_.token.empty() || name == "localhost" || reach_of(name) == Reach::loopback ||
      std::ranges::count(admission_.allow_hosts, name) > 0) {
    return true;
  }
  if (reach_of(admission_.host) == Reach::loopback) return false;
  const std::string own = machine_name();
  return reach_of(name) == Reach::further || name == own || name == own + ".local";
}

std::optional<Gate::Refusal> Gate::check(const Caller& caller) const {
  const std::string host = ascii_lower(caller.host);
  const std::string origin = ascii_lower(caller.origin);
  if (!knows_host(host)) {
    return Refusal{403, "this server does not answer to that host name; --allow-host admits one"};
  }
  if (!origin.empty() && origin != "http://" + host &&
      std::ranges::count(admission_.allow_origins, origin) == 0) {
    return Refusal{403, "this server does not answer that web page; --allow-origin admits one"};
  }
  if (admission_.token.empty() || are_equal_in_secret(admission_.token, caller.token)) {
    return std::nullopt;
  }
  return Refusal{401, caller.token.empty() ? "this server needs a token: add ?token= to its address"
                                           : "the token is wrong"};
}

std::string token_in(std::string_view authorization, std::string_view query) {
  constexpr std::string_view scheme = "bearer ";
  if (ascii_lower(authorization).starts_with(scheme)) {
    return std::string(authorization.substr(scheme.size()));
  }
  constexpr std::string_view key = "&token=";
  const std::string members = concat("&", query);
  const size_t at = members.find(key);
  if (at == std::string::npos) return {};
  const std::string_view rest = std::string_view(members).substr(at + key.size());
  return percent_decode(rest.substr(0, rest.find('&')));
}

}  // namespace tailrace::live
