#pragma once

#include <string>

#include "source/file_status.h"

/// What can be told of the program that writes a file.
namespace tailrace::source {

/// Whether it holds the SDK's lock on the file, or is a process of this user's that has it open for
/// writing. One on another machine or in another container is not seen.
bool has_writer(const std::string& path);

/// Says that the file's recorder holds messages back, and how to stop that. Empty if it is not
/// known to.
std::string advice_on_lag(const FileStatus& file);

}  // namespace tailrace::source
