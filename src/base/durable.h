#pragma once

#include <filesystem>
#include <string>

#include "tailrace/status.h"

/// Steps on the file system that must hold when the power fails.
namespace tailrace {

/// Syncs what anyone has written to the file.
Status sync_file(const std::string& path);

/// Makes the names of a folder's files survive a loss of power.
Status sync_folder(const std::string& folder);

enum class SyncNames : bool { no, yes };
/// Creates a folder, and those above it that are missing.
Status create_folders(const std::filesystem::path& folder, SyncNames sync);

}  // namespace tailrace
