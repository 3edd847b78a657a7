#pragma once

#include "log/destination.h"
#include "log/error_log.h"
#include "log/file_series.h"
#include "mcap/profile_writer.h"

namespace tailrace::detail {

/// Gives the path of the journal for files in that folder, which exists.
using JournalFinder = std::function<Result<std::filesystem::path>(const std::filesystem::path&)>;

/// The sink for a file or for a folder, whichever `path` and `options` ask for.
Result<std::unique_ptr<Destination>> open_files(const std::string& path, const FileOptions& options,
                                                mcap::ProfileOptions profile,
                                                const FileCreator& create, ErrorLog& errors,
                                                const JournalFinder& find_journal = {});

}  // namespace tailrace::detail
