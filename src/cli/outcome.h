#pragma once

#include "cli/commands.h"
#include "engine/engine.h"

namespace tailrace::cli {

engine::EngineOptions engine_options(const SourceArguments& sources);

/// Prints the engine's problems and the error, if any, and returns the exit status for them.
int conclude(const engine::Engine& engine, const Status& status);

}  // namespace tailrace::cli
