#pragma once

#include <chrono>
#include <filesystem>
#include <functional>
#include <map>
#include <memory>

#include "base/file.h"
#include "tailrace/sink.h"

namespace tailrace::detail {

using FileCreator =
    std::function<Result<std::unique_ptr<OutputFile>>(const std::string& path, IfExists)>;

struct CreatedFile {
  std::filesystem::path path;
  std::unique_ptr<OutputFile> file;
};

/// Makes a folder's files, as NAME-000001.mcap and so on. The numbers go on from the highest that
/// is there, so names keep their order whatever the clock does, and no file is ever replaced.
class FileSeries {
 public:
  FileSeries(std::filesystem::path folder, std::string_view recording_name, FileCreator create,
             SyncPolicy sync);

  /// The files that earlier runs of a recording with this name have left, oldest first. A file
  /// that only has such a name is not among them, nor is one of a recording that still goes on.
  Result<std::vector<std::filesystem::path>> find_earlier_runs() const;
  Result<CreatedFile> create_next();

 private:
  using Listing = std::map<uint64_t, std::filesystem::path>;  ///< By number.

  Result<Listing> list() const;
  Status skip_used_numbers();

  std::filesystem::path folder_;
  std::string recording_name_;
  std::string prefix_;
  FileCreator create_;
  SyncPolicy sync_;
  uint64_t last_number_ = 0;
  std::chrono::steady_clock::time_point next_listing_;
};

}  // namespace tailrace::detail
