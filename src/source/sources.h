#pragma once

#include <functional>
#include <list>
#include <map>
#include <memory>
#include <mutex>
#include <set>
#include <stop_token>
#include <string>
#include <vector>

#include "source/file_reader.h"

namespace tailrace::source {

class Connection;
class SourceFile;

struct SourceOptions {
  std::vector<std::string> paths;             ///< Files, folders, globs, "-", or ws:// addresses.
  std::map<std::string, std::string> labels;  ///< For every recording.
  ReaderOptions readers;
};

/// The files and servers that a user named, read once or through a Follower. Each identity comes
/// out of them once. For one thread, but for statuses().
class Sources {
 public:
  /// Gets each block's rows in one update for each recording, in file order.
  using Sink = std::function<void(const store::Update&)>;

  Sources(SourceOptions options, Context context, Progress& progress);
  Sources(const Sources&) = delete;
  Sources& operator=(const Sources&) = delete;
  ~Sources();

  /// Reads all that is there now. An empty file is an error, and an unfinished one a problem.
  Status read(const Sink& sink, const std::stop_token& stop = {});

  /// Without the addresses.
  const std::vector<std::string>& paths() const { return paths_; }
  const std::vector<std::string>& addresses() const { return addresses_; }
  const SourceOptions& options() const { return options_; }
  const Context& context() const { return context_; }
  /// While they are followed: whether what each server retains has come, or is not about to.
  bool has_caught_up() const;
  std::vector<FileStatus> statuses() const;
  /// After read().
  std::vector<const FileReader*> files() const;

 private:
  friend class Follower;

  bool was_named(const std::string& path) const;
  /// Null for one that was found in a folder or by a glob, and cannot be read.
  Result<SourceFile*> add(const std::string& path, bool is_followed,
                          std::shared_ptr<const InputFile> copy = nullptr);
  Status add_captures(const std::stop_token& stop);
  /// Connects to each address anew.
  Status connect(bool outlasts_servers);
  Status poll(Connection& connection, const Sink& sink,
              const std::function<void(const std::string&, const std::string&)>& tell);
  void remove(const SourceFile& file);
  Status poll(SourceFile& file, const Sink& sink, const Pass& pass);
  /// Withdraws all that it has given, so that the next polls give what the files hold now.
  void start_over(const Sink& sink);
  // These change what statuses() tells.
  void publish(const SourceFile& file);
  void publish_connections();
  void publish_awaited(std::vector<std::string> paths);

  std::string recording_for(const std::string& path);
  /// Completes a file's updates, and gives them to `sink`.
  FileReader::Emit emit_to(const Sink& sink);
  void report_if_unfinished(const FileStatus& file) const;

  const SourceOptions options_;
  std::vector<std::string> paths_;
  std::vector<std::string> addresses_;
  std::set<std::string> named_;  ///< All of both.
  const Context context_;
  Progress& progress_;
  std::shared_ptr<ChannelPool> pool_;
  std::shared_ptr<Ledger> ledger_;
  std::list<std::unique_ptr<SourceFile>> files_;
  std::map<size_t, decltype(files_)::iterator> places_;  ///< By the file's origin.
  std::vector<std::unique_ptr<Connection>> connections_;
  size_t files_so_far_ = 0;
  std::set<std::string> recordings_;  ///< Those that it has given updates of.

  struct ForeignRecording {
    std::string folder;
    std::string name;
  };
  std::map<std::string, ForeignRecording> foreign_recordings_;  ///< By id.

  mutable std::mutex mutex_;
  std::map<size_t, FileStatus> statuses_;  ///< By the file's origin.
  std::vector<std::string> awaited_;
  std::vector<FileStatus> connection_statuses_;
};

}  // namespace tailrace::source
