#include "server/guard.h"

#include "base/percent_encoding.h"
#include "base/text.h"

namespace tailrace::server {
namespace {

/// With the equals sign. A browser does not keep the cookies of a host's ports apart.
std::string cookie_name(const Request& request) {
  const size_t colon = request.host.rfind(':');
  const auto port = colon == std::string::npos
                        ? std::nullopt
                        : parse_integer<uint16_t>(std::string_view(request.host).substr(colon + 1));
  return concat("tailrace_token_", port.value_or(0), "=");
}

std::string token_in_cookie(const Request& request) {
  const std::string cookies = concat("; ", request.cookies, ";");
  const std::string start = "; " + cookie_name(request);
  const size_t at = cookies.find(start);
  if (at == std::string::npos) return {};
  const size_t value = at + start.size();
  return percent_decode(cookies.substr(value, cookies.find(';', value) - value));
}

}  // namespace

std::optional<Response> refusal_of(const live::Gate& gate, const Request& request) {
  const std::string given = live::token_in(request.authorization, request.query);
  const auto refusal =
      gate.check({request.host, request.origin, given.empty() ? token_in_cookie(request) : given});
  if (!refusal) return std::nullopt;
  return error_response(refusal->http_status, refusal->reason);
}

HttpServer::Handler guard(live::Gate gate, HttpServer::Handler handler) {
  return [gate = std::move(gate), handler = std::move(handler)](const Request& request) {
    if (auto refusal = refusal_of(gate, request)) return *std::move(refusal);
    Response response = handler(request);
    const std::string given = live::token_in(request.authorization, request.query);
    if (request.path == "/" && !given.empty() && !gate.token().empty()) {
      response.set_cookie = concat(cookie_name(request), percent_encode(given),
                                   "; Path=/; HttpOnly; SameSite=Strict");
    }
    return response;
  };
}

}  // namespace tailrace::server
