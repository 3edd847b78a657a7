#pragma once

#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <set>
#include <stop_token>
#include <string>
#include <vector>

#include "source/file_reader.h"

namespace tailrace::source {

/// When following ends.
enum class Until {
  first_end,  ///< At each file's first footer.
  end,        ///< Once each file ends with a footer.
  never,
};

struct SourceOptions {
  std::vector<std::string> paths;             ///< Files, folders, globs, or "-".
  std::map<std::string, std::string> labels;  ///< For every recording.
};

/// The files that a user named, read once or followed. Each identity comes out of them once.
class Sources {
 public:
  /// Gets each block's rows in one update for each recording, in file order.
  using Sink = std::function<void(const store::Update&)>;

  Sources(SourceOptions options, Context context, Progress& progress);
  Sources(const Sources&) = delete;
  Sources& operator=(const Sources&) = delete;
  ~Sources();

  // One thread calls either read(), or open() and then follow().

  /// Reads all that is there now. An empty file is an error, and an unfinished one a problem.
  Status read(const Sink& sink, const std::stop_token& stop = {});

  /// Fails if a source is missing, or is no recording. A file may be empty, and a folder too.
  Status open();
  /// Reads what is there and what comes, until `until` or `stop`. Calls `on_idle` before each wait.
  Status follow(Until until, const Sink& sink, const std::function<void()>& on_idle,
                const std::stop_token& stop);

  const std::vector<std::string>& paths() const { return options_.paths; }
  /// Thread-safe.
  std::vector<FileStatus> statuses() const;
  /// For the thread that read them.
  std::vector<const FileReader*> files() const;

 private:
  struct File;

  bool was_named(const std::string& path) const;
  Status add_or_skip(const std::string& path);
  Status add(const std::string& path);
  void add_new_files();
  void forget_deleted_files(const Sink& sink, const Pass& pass);
  std::string recording_for(const std::string& path);
  /// Completes a file's updates, and gives them to `sink`.
  FileReader::Emit emit_to(const Sink& sink) const;
  Status poll(File& file, const Sink& sink, const Pass& pass);
  void report_if_unfinished(const FileStatus& file) const;

  const SourceOptions options_;
  const Context context_;
  Progress& progress_;
  std::shared_ptr<ChannelPool> pool_;
  std::shared_ptr<Ledger> ledger_;
  std::vector<std::string> folders_;
  std::set<std::string> known_paths_;
  std::vector<std::unique_ptr<File>> files_;
  size_t files_so_far_ = 0;

  struct ForeignRecording {
    std::string folder;
    std::string name;
  };
  std::map<std::string, ForeignRecording> foreign_recordings_;  ///< By id.

  mutable std::mutex mutex_;
  std::map<size_t, FileStatus> statuses_;  ///< In the order of files_.
};

}  // namespace tailrace::source
