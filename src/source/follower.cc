#include "source/follower.h"

#include <algorithm>
#include <filesystem>
#include <ranges>

#include "base/errors.h"
#include "source/formats.h"
#include "source/recorders.h"
#include "source/remote/connection.h"

namespace tailrace::source {
namespace {

using std::chrono::milliseconds;

/// ros2 bag record closes a file before it makes the next.
constexpr Time longest_rotation = nanos_per_second;
/// It may then compress the closed file, and delete the original.
constexpr std::string_view compressed_ending = ".zstd";
constexpr Time lag_worth_telling = 5 * nanos_per_second;
/// A dead writer's lock may go only after its file was closed, or while a child keeps that open.
constexpr milliseconds journal_period{1000};

milliseconds time_until(Time deadline) {
  return std::chrono::ceil<milliseconds>(
      std::chrono::nanoseconds(std::max<Time>(deadline - wall_clock(), 0)));
}

std::optional<milliseconds> sooner(std::optional<milliseconds> a, std::optional<milliseconds> b) {
  return a && b ? std::min(a, b) : std::max(a, b);
}

std::optional<milliseconds> time_to_look_at_journals(const auto& files) {
  const bool is_any_awaited = std::ranges::any_of(
      files, [](const auto& file) { return file->may_grow() && file->journal().is_awaited(); });
  return is_any_awaited ? std::optional(journal_period) : std::nullopt;
}

bool lacks_remainder(const std::unique_ptr<SourceFile>& file) {
  return !file->journal().was_read();
}

}  // namespace

Status Follower::open() {
  TR_TRY(look_around({}));
  return sources_.connect(options_.until == Until::never);
}

Result<Locations> Follower::locate_and_watch() {
  for (const std::string& source : sources_.paths()) {
    if (source == "-") continue;
    // Watch before listing and reading, so that no change falls between the two.
    if (std::error_code unknown; std::filesystem::is_directory(source, unknown))
      watcher_.watch(source);
    if (!is_pipe(source)) watcher_.watch_names(folder_of(source));
  }
  TR_ASSIGN(Locations all,
            locate(sources_.paths(), is_running_ ? Missing::is_ignored : Missing::is_awaited));
  for (const std::string& folder : all.folders) watcher_.watch(folder);
  return all;
}

Status Follower::look_around(const Changes& changes) {
  must_look_again_ = false;
  const Result<Locations> found = locate_and_watch();
  if (!found.ok()) return tolerate(sources_.paths().front(), found.status());
  locations_ = *found;
  const std::set<std::string_view> awaited(locations_.awaited.begin(), locations_.awaited.end());
  for (const std::string& source : sources_.paths()) {
    if (!awaited.contains(source)) have_come_.insert(source);
  }
  Listing listing;
  for (const std::string& path : locations_.files) {
    if (const auto facts = path == "-" ? FileFacts() : FileFacts::of(path)) listing[path] = *facts;
  }
  std::erase_if(skipped_, [&](const auto& entry) {
    const auto now = listing.find(entry.first);
    return now == listing.end() || now->second != entry.second;
  });

  Names names;
  for (const auto& [path, facts] : listing) names.try_emplace({facts.device, facts.inode}, path);
  std::set<std::string> known;
  for (auto next = sources_.files_.begin(); next != sources_.files_.end();) {
    SourceFile& file = **next++;
    known.insert(file.path());
    if (!file.pipe()) TR_TRY(check_name(file, listing, names));
  }
  for (const std::string& path : changes.created) {
    if (is_in_a_folder(path) && !known.contains(path) && !FileFacts::of(path) &&
        looks_like_recording(path) && !listing.contains(concat(path, compressed_ending))) {
      sources_.context_.problems->report(
          {Problem::Kind::damaged_bytes, path, "skipped: it was deleted before it could be read"});
    }
  }

  known.clear();
  for (const auto& file : sources_.files_)
    known.insert({file->path(), concat(file->path(), compressed_ending)});
  for (const std::string& path : locations_.files) {
    if (known.contains(path) || skipped_.contains(path) || !listing.contains(path)) continue;
    TR_TRY(open_new(path, listing));
    known.insert(concat(path, compressed_ending));
  }
  sources_.publish_awaited(sources_.files_.empty() ? sources_.paths() : std::vector<std::string>());
  return {};
}

bool Follower::is_in_a_folder(const std::string& path) const {
  return std::ranges::any_of(locations_.folders, [&](const std::string& folder) {
    return std::filesystem::path(folder) / std::filesystem::path(path).filename() == path;
  });
}

Status Follower::open_new(const std::string& path, const Listing& listing) {
  // A folder's watch hears nothing of a link's target.
  std::error_code unknown;
  if (!is_pipe(path) && (!is_in_a_folder(path) || std::filesystem::is_symlink(path, unknown)))
    watcher_.watch(path);
  const Result<SourceFile*> file = sources_.add(path, /*is_followed=*/true);
  if (!file.ok() || *file == nullptr) skipped_[path] = listing.at(path);
  has_had_files_ |= file.ok() && *file != nullptr;
  return tolerate(path, file.status());
}

Status Follower::check_name(SourceFile& file, const Listing& listing, const Names& names) {
  const std::string path = file.path();
  const auto at_path = listing.find(path);
  if (at_path != listing.end() && at_path->second.is_same_file(file.facts())) return {};
  if (const auto moved = names.find({file.facts().device, file.facts().inode});
      moved != names.end()) {
    options_.on_change(path, concat("renamed to ", moved->second));
    file.rename(std::string(moved->second));
    return {};
  }
  if (at_path != listing.end()) {
    handle_rewriting(file, "the file was replaced");
    return {};
  }
  if (listing.contains(concat(path, compressed_ending))) return {};
  if (sources_.was_named(path) && !file.is_deleted() && !file.is_copy()) {
    if (told_.insert("moved " + path).second)
      options_.on_change(path, "renamed, and still followed");
    return {};
  }
  // It may have grown since it was last read.
  TR_TRY(read(file));
  if (sources_.was_named(path) || file.may_grow()) options_.on_change(path, "deleted");
  file.forget(sources_.emit_to(options_.sink));
  sources_.remove(file);
  return {};
}

void Follower::handle_rewriting(SourceFile& file, const std::string& how) {
  const std::string path = file.path();
  const FileStatus status = file.status();
  if (status.bytes_read > 0 && options_.until != Until::never) {
    if (status.state != FileStatus::State::failed)
      sources_.context_.problems->report(
          {Problem::Kind::damaged_bytes, path, "skipped the rest: " + how});
    file.give_up();
    sources_.publish(file);
    return;
  }
  sources_.remove(file);
  must_look_again_ = true;
  if (status.bytes_read == 0) return;
  options_.on_change(path, how + ", and is read from its start");
  // What it displaced or overwrote in other files has to come back too.
  if (!options_.keeps_chunks) return;
  sources_.start_over(options_.sink);
  must_connect_again_ = true;
}

Status Follower::tolerate(const std::string& path, const Status& status) const {
  if (status.ok() || !is_running_ || options_.until != Until::never) return status;
  sources_.context_.problems->report({Problem::Kind::damaged_bytes, path, status.message()});
  return {};
}

Status Follower::read(SourceFile& file) {
  const Pass pass{sources_.progress_, stop_, /*following=*/true,
                  options_.until == Until::first_end};
  TR_TRY(tolerate(file.path(), sources_.poll(file, options_.sink, pass)));
  SpooledPipe* pipe = file.pipe();
  if (pipe == nullptr) return {};
  if (!options_.keeps_chunks) pipe->discard_before(file.status().bytes_read);
  return pipe->has_ended() && options_.until == Until::never ? tolerate(file.path(), pipe->reopen())
                                                             : Status();
}

Status Follower::read_all(const Changes& changes) {
  for (auto next = sources_.files_.begin();
       next != sources_.files_.end() && !stop_.stop_requested();) {
    SourceFile& file = **next++;
    const bool is_written = changes.written.contains(file.path());
    const bool is_closed = changes.closed.contains(file.path());
    if (!changes.is_anything && !is_written && !is_closed && !file.pipe() && !file.may_grow() &&
        file.has_been_read())
      continue;
    if (const std::optional<std::string> how = file.find_rewriting()) {
      handle_rewriting(file, *how);
    } else {
      TR_TRY(read(file));
      if (!is_closed) continue;
      file.note_writer(has_writer(file.path()));
      sources_.publish(file);
    }
  }
  return {};
}

Status Follower::read_connections() {
  if (std::exchange(must_connect_again_, false) && !sources_.addresses().empty()) {
    TR_TRY(tolerate("a server", sources_.connect(options_.until == Until::never)));
  }
  for (const auto& connection : sources_.connections_) {
    TR_TRY(tolerate(connection->status().path,
                    sources_.poll(*connection, options_.sink, options_.on_delay)));
  }
  return {};
}

bool Follower::is_open_ended() const {
  const auto may_go_on = [this](const auto& file) {
    // What follows an end marker in a pipe can only be told from what comes.
    const bool is_open_pipe = file->pipe() && !file->pipe()->has_ended() &&
                              file->status().state != FileStatus::State::failed;
    return file->may_grow() || (is_open_pipe && options_.until == Until::end);
  };
  const auto is_yet_to_come = [this](const std::string& source) {
    return source.find_first_of("*?[") == std::string::npos && !have_come_.contains(source);
  };
  return options_.until == Until::never || (!has_had_files_ && !sources_.paths().empty()) ||
         !std::ranges::all_of(sources_.connections_, &Connection::has_ended) ||
         std::ranges::any_of(sources_.files_, may_go_on) ||
         std::ranges::any_of(locations_.awaited, is_yet_to_come);
}

Follower::Timeout Follower::time_to_end() const {
  if (options_.until != Until::end || sources_.files_.empty()) return std::nullopt;
  const SourceFile& last = *sources_.files_.back();
  // Our SDK makes the next file first, and a ROS 2 bag gets its metadata when it is complete.
  if (!is_in_a_folder(last.path()) || last.status().profile == "tailrace" ||
      FileFacts::of(folder_of(last.path()) + "/metadata.yaml")) {
    return std::nullopt;
  }
  const Time age =
      saturating_subtract(wall_clock(), FileFacts::of(last.path()).value_or(FileFacts()).modified);
  // Another machine's clock may be ahead.
  if (age >= longest_rotation || age < -longest_rotation) return std::nullopt;
  return time_until(wall_clock() + longest_rotation - age);
}

Follower::Timeout Follower::tell_of_delays() {
  for (const std::string& source : locations_.awaited) {
    if (!has_had_files_ && told_.insert("awaited " + source).second)
      options_.on_delay(source, "waiting for it to appear");
  }
  Timeout next;
  for (const auto& file : sources_.files_) {
    if (!file->may_grow() || told_.contains("lag")) continue;
    const FileStatus status = file->status();
    const std::string advice = advice_on_lag(status);
    if (advice.empty() || !status.has_writer) continue;
    const milliseconds left = time_until(status.last_rows_at + lag_worth_telling);
    if (left.count() > 0) {
      next = sooner(next, left);
    } else if (told_.insert("lag").second) {
      options_.on_delay(status.path, concat("no message for ",
                                            (wall_clock() - status.last_rows_at) / nanos_per_second,
                                            " s: ", advice));
    }
  }
  return next;
}

Status Follower::run(const std::stop_token& stop) {
  stop_ = stop;
  is_running_ = true;
  for (Changes changes; !stop.stop_requested();) {
    if (changes.is_anything || changes.has_other_names || !skipped_.empty())
      TR_TRY(look_around(changes));
    TR_TRY(read_all(changes));
    TR_TRY(read_connections());
    if (must_look_again_) {
      changes = {};
      continue;
    }
    options_.on_idle();
    Timeout timeout = tell_of_delays();
    if (!is_open_ended()) {
      // The next file may have come while the last was read.
      const size_t files_before = sources_.files_so_far_;
      TR_TRY(look_around({}));
      timeout = sources_.files_so_far_ > files_before ? milliseconds(0) : time_to_end();
      if (!timeout) break;
    }
    std::vector<int> pipes;
    for (const auto& file : sources_.files_) {
      if (file->pipe() != nullptr && file->status().state != FileStatus::State::failed)
        pipes.push_back(file->pipe()->descriptor());
    }
    for (const auto& each : sources_.connections_) pipes.push_back(each->descriptor());
    changes =
        watcher_.wait(stop, pipes, sooner(timeout, time_to_look_at_journals(sources_.files_)));
  }
  if (stop.stop_requested()) return {};
  for (const auto& file : sources_.files_ | std::views::filter(lacks_remainder))
    sources_.report_if_unfinished(file->status());
  return {};
}

}  // namespace tailrace::source
