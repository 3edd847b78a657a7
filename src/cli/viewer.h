#pragma once

#include <memory>

#include "cli/commands.h"
#include "server/server.h"

namespace tailrace::cli {

/// Follows the engine's sources, serves the viewer, prints its address and opens it in a browser.
Result<std::unique_ptr<server::HttpServer>> start_viewer(engine::Engine& engine,
                                                         const ServerArguments& arguments);

}  // namespace tailrace::cli
