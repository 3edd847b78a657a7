#pragma once

#include <memory>

#include "engine/engine.h"
#include "server/http.h"

namespace tailrace::server {

/// Serves the viewer and its API on loopback. The engine must outlive the server.
Result<std::unique_ptr<HttpServer>> serve(engine::Engine& engine, uint16_t port);

}  // namespace tailrace::server
