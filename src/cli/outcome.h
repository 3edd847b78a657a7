#pragma once

#include "cli/commands.h"
#include "engine/engine.h"

namespace tailrace::cli {

/// For a command that passes over its sources once: only the blocks at hand are worth holding.
inline constexpr size_t streaming_memory_limit = size_t{64} << 20;

engine::EngineOptions engine_options(const SourceArguments& sources);
Compression parse_compression(std::string_view name);
/// With the environment's token, if the arguments leave that open.
live::Admission admission_of(const ServerArguments& server);
/// Prints what is wrong with that, if anything is.
bool check_admission(const ServerArguments& server);

/// Prints the engine's problems and the error, if any, and returns the exit status for them.
int conclude(const engine::Engine& engine, const Status& status);
int conclude(const std::vector<Problem>& problems, const Status& status);

}  // namespace tailrace::cli
