#pragma once

#include <chrono>
#include <deque>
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

/// Deletes the oldest closed files, so that they and one open file stay within the caps.
class Pruner {
 public:
  Pruner(const FileOptions& options, uint64_t open_file_bytes);

  bool has_caps() const { return has_caps_; }
  /// `is_whole` unless closing it failed.
  void add(const std::filesystem::path& closed_file, bool is_whole = true);
  bool is_over_caps() const { return files_.size() > max_files_ || bytes_ > max_bytes_; }

  /// Whether the open file could stand in for the others after a loss of power. If not, the newest
  /// whole one stays, or else the oldest.
  enum class OpenFile : bool { unsafe, safe };
  Status prune(OpenFile open_file);

 private:
  struct File {
    std::filesystem::path path;
    uint64_t size;
  };

  bool has_caps_;
  size_t max_files_;
  uint64_t max_bytes_;
  uint64_t open_file_bytes_;
  std::deque<File> files_;
  uint64_t bytes_ = 0;
  std::filesystem::path newest_whole_;
};

}  // namespace tailrace::detail
