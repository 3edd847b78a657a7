#pragma once

#include <chrono>
#include <functional>
#include <map>
#include <set>
#include <stop_token>
#include <string>

#include "source/file_watcher.h"
#include "source/locate.h"
#include "source/source_file.h"
#include "source/sources.h"

namespace tailrace::source {

/// When following ends.
enum class Until {
  first_end,  ///< At each file's first end marker.
  end,        ///< Once each file ends with one, and no folder is between two files.
  never,
};

struct FollowOptions {
  Until until = Until::never;
  /// Whether the sink keeps the chunks. A file that was rewritten then has all of them withdrawn,
  /// and every source read again. Otherwise only its new content comes.
  bool keeps_chunks = false;
  Sources::Sink sink;
  std::function<void()> on_idle;  ///< Called before each wait.
  /// Hears that a file was renamed, replaced or deleted.
  std::function<void(const std::string& path, const std::string& what)> on_change;
  /// Hears why nothing comes.
  std::function<void(const std::string& path, const std::string& why)> on_delay;
};

/// Reads sources of any format while they grow, rotate and are replaced. For one thread at a time.
class Follower {
 public:
  Follower(Sources& sources, FollowOptions options)
      : sources_(sources), options_(std::move(options)) {}

  /// Fails if a source cannot appear, is no recording, or is a server that refuses.
  Status open();
  /// Reads what is there and what comes, until the end or `stop`. If there is no end to wait for, a
  /// file's failure is a problem, and no error.
  Status run(const std::stop_token& stop);

 private:
  using Changes = FileWatcher::Changes;
  using Listing = std::map<std::string, FileFacts>;
  /// By device and inode, the first name that a listing has for a file.
  using Names = std::map<std::pair<uint64_t, uint64_t>, std::string_view>;
  using Timeout = std::optional<std::chrono::milliseconds>;

  /// Brings the open files in line with those that the sources stand for now.
  Status look_around(const Changes& changes);
  Result<Locations> locate_and_watch();
  /// Finds out what has become of its name.
  Status check_name(SourceFile& file, const Listing& listing, const Names& names);
  Status open_new(const std::string& path, const Listing& listing);
  bool is_in_a_folder(const std::string& path) const;
  /// The file's bytes are no longer those that were read, as `how` says.
  void handle_rewriting(SourceFile& file, const std::string& how);
  Status read(SourceFile& file);
  Status read_all(const Changes& changes);
  Status read_connections();
  Status tolerate(const std::string& path, const Status& status) const;

  /// How long to wait for a folder's next file. Nothing if all has ended.
  Timeout time_to_end() const;
  bool is_open_ended() const;
  /// Returns when to look again.
  Timeout tell_of_delays();

  Sources& sources_;
  const FollowOptions options_;
  std::stop_token stop_;
  FileWatcher watcher_;
  Locations locations_;
  Listing skipped_;                  ///< Each is tried again once it has changed.
  std::set<std::string> have_come_;  ///< The sources that have existed.
  std::set<std::string> told_;       ///< What is said only once.
  bool is_running_ = false;
  bool has_had_files_ = false;
  bool must_look_again_ = false;
  bool must_connect_again_ = false;
};

}  // namespace tailrace::source
