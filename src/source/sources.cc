#include "source/sources.h"

#include <algorithm>
#include <filesystem>
#include <future>

#include "base/errors.h"
#include "base/stop.h"
#include "base/utf8.h"
#include "source/ledger.h"
#include "source/locate.h"
#include "source/message_channel.h"
#include "source/recorders.h"
#include "source/remote/capture.h"
#include "source/remote/connection.h"
#include "source/ros/bag_folder.h"
#include "source/source_file.h"

namespace tailrace::source {
namespace {

namespace fs = std::filesystem;
using State = FileStatus::State;

}  // namespace

Sources::Sources(SourceOptions options, Context context, Progress& progress)
    : options_(std::move(options)), context_(std::move(context)), progress_(progress) {
  for (const std::string& source : options_.paths) {
    std::vector<std::string>& list = live::is_address(source) ? addresses_ : paths_;
    if (named_.insert(source).second) list.push_back(source);
  }
  start_over({});
}

Sources::~Sources() = default;

void Sources::start_over(const Sink& sink) {
  for (const std::string& id : std::exchange(recordings_, {}))
    sink({.recording = {id}, .is_withdrawn = true});
  pool_ = std::make_shared<ChannelPool>(context_, options_.readers.msg_paths);
  ledger_ = std::make_shared<Ledger>();
  for (const auto& file : files_) file->start_over(pool_, ledger_);
}

bool Sources::was_named(const std::string& path) const {
  return named_.contains(path) && !live::is_address(path);
}

Result<SourceFile*> Sources::add(const std::string& path, bool is_followed,
                                 std::shared_ptr<const InputFile> copy) {
  const std::string recording = copy ? path : recording_for(path);
  Result<std::unique_ptr<SourceFile>> file = SourceFile::open(
      {context_, pool_, ledger_, path, std::move(copy), files_so_far_, recording, options_.readers},
      is_followed);
  if (file.ok()) {
    places_[files_so_far_++] = files_.insert(files_.end(), *std::move(file));
    publish(*files_.back());
    return files_.back().get();
  }
  const Status& error = file.status();
  if (was_named(path))
    return error.code() == StatusCode::io_error || error.code() == StatusCode::not_found
               ? error
               : within(path, error);
  // Nothing is wrong with the file, and a result without it must not replace an earlier one.
  if (!is_followed && is_lack_of_descriptors(error)) return error;
  // One bad file among those of a folder or a glob does not stop the rest.
  context_.problems->report({Problem::Kind::damaged_bytes, path, "skipped: " + error.message()});
  return nullptr;
}

Status Sources::add_captures(const std::stop_token& stop) {
  std::vector<live::Address> servers;
  for (const std::string& address : addresses_) {
    TR_ASSIGN(servers.emplace_back(), live::Address::parse(address));
  }
  // Side by side, so that they cover the same time.
  std::vector<std::future<Result<std::shared_ptr<const InputFile>>>> captures;
  captures.reserve(servers.size());
  for (const live::Address& server : servers) {
    captures.push_back(
        std::async(std::launch::async, capture, server, options_.readers, context_.problems, stop));
  }
  for (size_t i = 0; i < servers.size(); ++i) {
    TR_ASSIGN(auto file, captures[i].get());
    TR_TRY(add(servers[i].shown, /*is_followed=*/false, std::move(file)).status());
  }
  return {};
}

Status Sources::connect(bool outlasts_servers) {
  const live::ClientOptions options =
      client_options(options_.readers,
                     outlasts_servers ? live::Reconnect::always : live::Reconnect::unless_closed);
  connections_.clear();
  for (const std::string& address : addresses_) {
    TR_ASSIGN(live::Address server, live::Address::parse(address));
    connections_.push_back(std::make_unique<Connection>(std::move(server), options, context_));
  }
  for (const auto& connection : connections_) TR_TRY(connection->await_first_try());
  publish_connections();
  return {};
}

void Sources::publish_connections() {
  const std::scoped_lock lock(mutex_);
  connection_statuses_.clear();
  for (const auto& each : connections_) connection_statuses_.push_back(each->status());
}

Status Sources::poll(Connection& connection, const Sink& sink, const NewsDesk::Tell& tell) {
  // Alone it has no repeats, and the ledger would grow with each drop.
  const bool is_alone = paths_.empty() && connections_.size() == 1;
  Status status = connection.poll(emit_to(sink), is_alone ? nullptr : ledger_.get(), tell);
  publish_connections();
  return status;
}

bool Sources::has_caught_up() const {
  return std::ranges::all_of(connections_, &Connection::has_caught_up);
}

void Sources::remove(const SourceFile& file) {
  {
    const std::scoped_lock lock(mutex_);
    statuses_.erase(file.origin());
  }
  files_.erase(places_.extract(file.origin()).mapped());
}

// Other programs' files in one folder are one recording, which is called after the folder.
std::string Sources::recording_for(const std::string& path) {
  std::error_code unknown;
  const fs::path file =
      path == "-" ? "/stdin/stdin" : fs::absolute(path, unknown).lexically_normal();
  const std::string folder = valid_utf8(file.parent_path().string());
  const std::string name = valid_utf8(file.parent_path().filename().string());
  const auto namesake = foreign_recordings_.find(name);
  const bool taken = namesake != foreign_recordings_.end() && namesake->second.folder != folder;
  const std::string& id = name.empty() || taken ? folder : name;
  const auto [recording, is_first] =
      foreign_recordings_.try_emplace(id, folder, valid_utf8(file.filename().string()));
  if (!is_first || !was_named(path)) recording->second.name = id;
  return id;
}

FileReader::Emit Sources::emit_to(const Sink& sink) {
  return [this, &sink](Updates updates) {
    for (auto& [id, update] : updates) {
      update.recording.id = id;
      if (const auto foreign = foreign_recordings_.find(id); foreign != foreign_recordings_.end()) {
        update.recording.name = foreign->second.name;
      }
      store::take_in(update.recording, {.labels = options_.labels});
      recordings_.insert(id);
      sink(update);
    }
  };
}

Status Sources::poll(SourceFile& file, const Sink& sink, const Pass& pass) {
  const Status status = file.poll(emit_to(sink), pass);
  publish(file);
  return status.ok() ? status : within(file.path(), status);
}

void Sources::report_if_unfinished(const FileStatus& file) const {
  if (file.state != State::unfinished) return;
  std::string message = concat("unfinished: it has no ", file.end_marker,
                               ", so it was cut short or is still being written");
  if (file.bytes > file.bytes_read) {
    append(message, " (no whole record in the last ",
           count_of(file.bytes - file.bytes_read, "byte"), ")");
  }
  if (const std::string advice = advice_on_lag(file); !advice.empty() && has_writer(file.path)) {
    append(message, "; ", advice);
  }
  context_.problems->report({Problem::Kind::unfinished, file.path, message});
}

Status Sources::read(const Sink& sink, const std::stop_token& stop) {
  TR_ASSIGN(const Locations locations, locate(paths_, Missing::fails));
  for (const std::string& folder : locations.folders) {
    ros::check_bag_folder(folder, locations.files, *context_.problems);
  }
  for (const std::string& path : locations.files) TR_TRY(add(path, /*is_followed=*/false).status());
  TR_TRY(add_captures(stop));
  if (files_.empty()) return not_found("no recording is in ", join(paths_, " or "));
  for (const auto& file : files_) {
    TR_TRY(poll(*file, sink, {progress_, stop}));
    TR_TRY(check_running(stop));
    const FileStatus status = file->status();
    if (status.bytes == 0 && was_named(status.path))
      return damaged(status.path, ": the file is empty");
    if (!file->journal().was_read()) report_if_unfinished(status);
  }
  return {};
}

std::vector<const FileReader*> Sources::files() const {
  std::vector<const FileReader*> readers;
  readers.reserve(files_.size());
  for (const auto& file : files_) {
    readers.push_back(file->reader());
    if (const FileReader* remainder = file->journal().reader()) readers.push_back(remainder);
  }
  return readers;
}

void Sources::publish(const SourceFile& file) {
  FileStatus status = file.status();
  const std::scoped_lock lock(mutex_);
  statuses_[file.origin()] = std::move(status);
}

void Sources::publish_awaited(std::vector<std::string> paths) {
  const std::scoped_lock lock(mutex_);
  awaited_ = std::move(paths);
}

std::vector<FileStatus> Sources::statuses() const {
  const std::scoped_lock lock(mutex_);
  std::vector<FileStatus> all;
  all.reserve(statuses_.size() + awaited_.size());
  for (const auto& [origin, status] : statuses_) all.push_back(status);
  for (const std::string& path : awaited_) all.push_back({.path = path, .has_writer = true});
  all.insert(all.end(), connection_statuses_.begin(), connection_statuses_.end());
  return all;
}

}  // namespace tailrace::source
