#pragma once

#include <filesystem>
#include <string_view>

#include "base/file.h"
#include "tailrace/status.h"

/// Steps on the file system that must hold when the power fails, or a call does.
namespace tailrace {

/// As open(), with O_CLOEXEC, and tried again when it is interrupted. A failure leaves `errno` set.
Descriptor open_descriptor(const std::string& path, int flags);

/// Syncs what anyone has written to the file.
Status sync_file(const std::string& path);

/// As is_being_written(), for a caller that must not take "no" for an answer when it is "unknown".
Result<bool> is_locked_by_writer(const std::string& path);

enum class SyncNames : bool { no, yes };
/// Creates a folder, and those above it that are missing.
Status create_folders(const std::filesystem::path& folder, SyncNames sync);

/// As os_error(), for the errors of std::filesystem.
Status os_error(std::string_view action, const std::filesystem::path& path, std::error_code error);

/// Whether an error of os_error() is the process's or the system's, and says nothing of the file.
bool is_lack_of_descriptors(const Status& error);

}  // namespace tailrace
