#pragma once

#include "live/gate.h"
#include "server/http.h"

namespace tailrace::server {

/// Nothing if the gate admits the request, whose body is not looked at. For a server's Door.
std::optional<Response> refusal_of(const live::Gate& gate, const Request& request);

/// Passes on the requests that the gate admits. A token in a page's address becomes a cookie, which
/// the page's own requests then bring.
HttpServer::Handler guard(live::Gate gate, HttpServer::Handler handler);

}  // namespace tailrace::server
