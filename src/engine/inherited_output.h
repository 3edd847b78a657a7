#pragma once

#include <filesystem>
#include <memory>
#include <string>

#include "base/file.h"

/// Outputs that a shell opened, and that are named as /dev/stdout or /dev/fd/3.
namespace tailrace::engine {

/// Whether a path, whose folder has no links in it, is such as /proc/812/fd/1.
bool names_descriptor(const std::filesystem::path& path);

/// Writes to that descriptor from where it stands. Fails unless this process was started with it,
/// open for writing. `shown` is its name in errors.
Result<std::unique_ptr<OutputFile>> inherited_output(const std::filesystem::path& path,
                                                     const std::string& shown);

}  // namespace tailrace::engine
