#pragma once

namespace tailrace::cli {

/// Runs the command that the arguments name, and returns the exit status.
int parse_and_run(int argc, char** argv);

}  // namespace tailrace::cli
