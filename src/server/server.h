#pragma once

#include <memory>

#include "engine/engine.h"
#include "live/gate.h"
#include "server/http.h"

namespace tailrace::server {

/// Serves the viewer and its API to those whom the gate admits. The engine must outlive the server.
Result<std::unique_ptr<HttpServer>> serve(engine::Engine& engine, const live::Gate& gate,
                                          uint16_t port, const Limits& limits = {});

}  // namespace tailrace::server
