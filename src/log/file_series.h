#pragma once

#include <deque>
#include <filesystem>
#include <functional>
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
  FileSeries(std::filesystem::path folder, std::string_view recording_name, FileCreator create);

  /// The files that earlier runs of a recording with this name have left, oldest first. A file
  /// that only has such a name is not among them, nor is one that is still being written.
  std::vector<std::filesystem::path> find_earlier_runs() const;
  Result<CreatedFile> create_next();

 private:
  std::filesystem::path folder_;
  std::string recording_name_;
  std::string prefix_;
  FileCreator create_;
  std::vector<std::filesystem::path> earlier_files_;
  uint64_t last_number_ = 0;
};

/// Deletes the oldest closed files, so that they and one open file stay within the caps.
class Pruner {
 public:
  Pruner(const FileOptions& options, uint64_t open_file_bytes);

  bool has_caps() const { return has_caps_; }
  void add(const std::filesystem::path& closed_file);
  Status prune();

 private:
  bool has_caps_;
  size_t max_files_;
  uint64_t max_bytes_;
  std::deque<std::pair<std::filesystem::path, uint64_t>> files_;  ///< With their sizes.
  uint64_t bytes_ = 0;
};

}  // namespace tailrace::detail
