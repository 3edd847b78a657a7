#pragma once

#include "live/gate.h"
#include "server/http.h"

namespace tailrace::server {

/// Passes on the requests that the gate admits. A token in a page's address becomes a cookie, which
/// the page's own requests then bring.
HttpServer::Handler guard(live::Gate gate, HttpServer::Handler handler);

}  // namespace tailrace::server
