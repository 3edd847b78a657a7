#pragma once

#include "engine/engine.h"

namespace tailrace::cli {

/// Loads the project's views once the followed sources are read, and prints what is wrong.
void note_faults_of_views(engine::Engine& engine, const std::stop_token& stop);

}  // namespace tailrace::cli
