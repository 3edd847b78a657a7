#include "source/sources.h"

#include <algorithm>
#include <filesystem>
#include <ranges>

#include "base/file_watcher.h"
#include "source/formats.h"
#include "source/ledger.h"
#include "source/locate.h"
#include "source/message_channel.h"

namespace tailrace::source {
namespace {

namespace fs = std::filesystem;
using State = FileStatus::State;

}  // namespace

struct Sources::File {
  FileReader::Setup setup;
  bool can_grow = true;
  std::unique_ptr<FileReader> reader;  ///< Null until the file is long enough to tell its format.

  FileStatus status() const { return reader ? reader->status() : FileStatus{setup.path}; }
};

Sources::Sources(SourceOptions options, Context context, Progress& progress)
    : options_(std::move(options)),
      context_(std::move(context)),
      progress_(progress),
      pool_(std::make_shared<ChannelPool>(context_)),
      ledger_(std::make_shared<Ledger>()) {}

Sources::~Sources() = default;

Status Sources::open() {
  TR_ASSIGN(Locations locations, locate(options_.paths));
  folders_ = std::move(locations.folders);
  for (const std::string& path : locations.files) TR_TRY(add_or_skip(path));
  return {};
}

bool Sources::was_named(const std::string& path) const {
  return std::ranges::count(options_.paths, path) > 0;
}

Status Sources::add_or_skip(const std::string& path) {
  known_paths_.insert(path);
  Status status = add(path);
  // One bad file among those of a folder or a glob does not stop the rest.
  if (status.ok() || was_named(path)) return status;
  context_.problems->report({Problem::Kind::damaged_bytes, path, "skipped: " + status.message()});
  return {};
}

Status Sources::add(const std::string& path) {
  TR_ASSIGN(const Opened opened, open_recording(path));
  if (!opened.damage.ok()) {
    context_.problems->report({Problem::Kind::damaged_bytes, path,
                               "skipped the rest of the file: " + opened.damage.message()});
  }
  const size_t index = files_so_far_++;
  const FileReader::Setup setup{context_,           pool_, ledger_, path, opened.file, index,
                                recording_for(path)};
  Result<std::unique_ptr<FileReader>> reader = open_reader(setup, !opened.can_grow);
  if (!reader.ok()) return was_named(path) ? within(path, reader.status()) : reader.status();
  files_.push_back(std::make_unique<File>(setup, opened.can_grow, *std::move(reader)));
  const std::scoped_lock lock(mutex_);
  statuses_[index] = files_.back()->status();
  return {};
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

void Sources::add_new_files() {
  for (const std::string& folder : folders_) {
    const auto paths = list_folder(folder);
    if (!paths.ok()) continue;
    for (const std::string& path : *paths) {
      if (!known_paths_.contains(path)) std::ignore = add_or_skip(path);
    }
  }
}

FileReader::Emit Sources::emit_to(const Sink& sink) const {
  return [this, &sink](Updates updates) {
    for (auto& [id, update] : updates) {
      update.recording.id = id;
      if (const auto foreign = foreign_recordings_.find(id); foreign != foreign_recordings_.end()) {
        update.recording.name = foreign->second.name;
      }
      for (const auto& [key, value] : options_.labels) update.recording.labels[key] = value;
      sink(update);
    }
  };
}

void Sources::forget_deleted_files(const Sink& sink, const Pass& pass) {
  std::erase_if(files_, [&](const std::unique_ptr<File>& file) {
    if (!file->setup.file->is_deleted()) return false;
    // It may have grown since it was last read.
    std::ignore = poll(*file, sink, pass);
    if (file->reader) file->reader->forget(emit_to(sink));
    const std::string& path = file->setup.path;
    if (was_named(path))
      context_.problems->report(
          {Problem::Kind::unfinished, path, "deleted, and so its rows were collected"});
    known_paths_.erase(path);
    const std::scoped_lock lock(mutex_);
    statuses_.erase(file->setup.origin);
    return true;
  });
}

Status Sources::poll(File& file, const Sink& sink, const Pass& pass) {
  Status status;
  if (!file.reader) {
    Result<std::unique_ptr<FileReader>> reader = open_reader(file.setup, !pass.following);
    status = reader.status();
    if (reader.ok()) file.reader = *std::move(reader);
  }
  if (file.reader) status = file.reader->poll(emit_to(sink), pass);
  const std::scoped_lock lock(mutex_);
  statuses_[file.setup.origin] = file.status();
  return status.ok() ? status : within(file.setup.path, status);
}

void Sources::report_if_unfinished(const FileStatus& file) const {
  if (file.state != State::unfinished) return;
  std::string message =
      "unfinished: it has no footer, so it was cut short or is still being written";
  if (file.bytes > file.bytes_read) {
    append(message, " (no whole record in the last ",
           count_of(file.bytes - file.bytes_read, "byte"), ")");
  }
  context_.problems->report({Problem::Kind::unfinished, file.path, message});
}

Status Sources::read(const Sink& sink, const std::stop_token& stop) {
  TR_TRY(open());
  if (files_.empty()) return not_found("no MCAP file is in ", join(options_.paths, " or "));
  for (const auto& file : files_) {
    TR_TRY(poll(*file, sink, {progress_, stop}));
    if (stop.stop_requested()) return cancelled("interrupted");
    const FileStatus status = file->status();
    if (status.bytes == 0 && was_named(status.path))
      return damaged(status.path, ": the file is empty");
    report_if_unfinished(status);
  }
  return {};
}

Status Sources::follow(Until until, const Sink& sink, const std::function<void()>& on_idle,
                       const std::stop_token& stop) {
  // Watch before reading, so that no write falls between the two.
  FileWatcher watcher;
  for (const std::string& folder : folders_) watcher.watch(folder);
  for (const auto& file : files_) {
    if (file->can_grow) watcher.watch(file->setup.path);
  }
  const Pass pass{progress_, stop, /*following=*/true, until == Until::first_end};
  const auto may_grow = [](const auto& file) {
    return file->can_grow && file->status().state == State::unfinished;
  };
  while (!stop.stop_requested()) {
    if (until == Until::never) forget_deleted_files(sink, pass);
    add_new_files();
    for (const auto& file : files_) {
      const Status status = poll(*file, sink, pass);
      if (status.ok()) continue;
      if (until != Until::never) return status;
      context_.problems->report({Problem::Kind::damaged_bytes, file->setup.path, status.message()});
    }
    on_idle();
    if (until != Until::never && !files_.empty() && std::ranges::none_of(files_, may_grow)) {
      for (const auto& file : files_) report_if_unfinished(file->status());
      break;
    }
    watcher.wait(stop);
  }
  return {};
}

std::vector<const FileReader*> Sources::files() const {
  std::vector<const FileReader*> readers;
  readers.reserve(files_.size());
  for (const auto& file : files_) readers.push_back(file->reader.get());
  return readers;
}

std::vector<FileStatus> Sources::statuses() const {
  const std::scoped_lock lock(mutex_);
  const auto all = std::views::values(statuses_);
  return {all.begin(), all.end()};
}

}  // namespace tailrace::source
