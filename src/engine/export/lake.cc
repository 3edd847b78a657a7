#include "engine/export/lake.h"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <set>

#include "base/durable.h"
#include "base/errors.h"
#include "base/sleep.h"
#include "base/stop.h"
#include "engine/export/layout.h"
#include "engine/export/state_file.h"

namespace tailrace::engine::exporting {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view staging_folder = "_tailrace/staging";
/// Lists the names of the staged files. A commit counts from the moment that this exists.
constexpr std::string_view journal_name = "_tailrace/commit.json";

Status write_text(const std::string& path, const std::string& text) {
  TR_ASSIGN(const auto file, create_output(path, IfExists::replace));
  TR_TRY(file->write(to_bytes(text)));
  return file->close();
}

/// Without the record of what they hold, their messages would be exported again.
Status check_no_strange_files(const fs::path& root) {
  std::error_code error;
  for (const std::string_view name : {tables_name, journal_name}) {
    if (fs::exists(root / name, error)) return {};
    if (error) return os_error("cannot examine", root / name, error);
  }
  for (fs::directory_iterator at(root, error), end; at != end; at.increment(error)) {
    const std::string name = at->path().filename();
    if (name.starts_with("topic=") || name == definitions_name || name == partitions_name) {
      return invalid_argument(root.string(), " holds ", name, " but not ", tables_name,
                              ", so what it has of the sources is unknown: name another folder");
    }
  }
  return error ? os_error("cannot list", root, error) : Status();
}

Result<Descriptor> take_lock(const fs::path& path, const std::stop_token& stop,
                             const std::function<void()>& on_wait) {
  Descriptor lock(static_cast<int>(
      TEMP_FAILURE_RETRY(::open(path.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0666))));
  if (!lock.valid()) return os_error("cannot create", path.string());
  for (bool is_first = true; ::flock(lock.get(), LOCK_EX | LOCK_NB) != 0; is_first = false) {
    if (errno != EWOULDBLOCK) return os_error("cannot lock", path.string());
    if (is_first) on_wait();
    sleep_unless_stopped(std::chrono::milliseconds(50), stop);
    TR_TRY(check_running(stop));
  }
  return lock;
}

}  // namespace

Result<Lake> Lake::open(const std::string& folder, const std::stop_token& stop,
                        const std::function<void()>& on_wait) {
  if (folder.empty() || folder == "-" || folder.find("://") != std::string::npos)
    return invalid_argument("the output must be a folder on this machine");
  std::error_code error;
  if (const fs::file_status status = fs::status(folder, error);
      fs::exists(status) && !fs::is_directory(status))
    return invalid_argument(folder, " is not a folder");
  TR_TRY(create_folders(fs::path(folder) / staging_folder, SyncNames::yes));
  Lake lake;
  lake.root_ = fs::canonical(folder, error);
  if (error) return os_error("cannot find", folder, error);
  TR_ASSIGN(lake.lock_, take_lock(lake.root_ / state_folder / "lock", stop, on_wait));
  TR_TRY(check_no_strange_files(lake.root_));
  TR_TRY(lake.recover());
  return lake;
}

Result<std::optional<std::string>> Lake::read(const std::string& name) const {
  const auto file = open_input(root_ / name);
  if (file.status().code() == StatusCode::not_found) return std::nullopt;
  TR_TRY(file.status());
  TR_ASSIGN(const uint64_t size, (*file)->size());
  TR_ASSIGN(const Buffer content, (*file)->read(0, size));
  return std::string(to_text(content.bytes()));
}

fs::path Lake::staged_path(size_t index) const { return root_ / staging_folder / concat(index); }

std::string Lake::stage(std::string name) {
  staged_.push_back(std::move(name));
  return staged_path(staged_.size() - 1);
}

Status Lake::stage_text(const std::string& name, const std::string& text) {
  TR_ASSIGN(const auto present, read(name));
  return present == text ? Status() : write_text(stage(name), text);
}

Status Lake::commit() {
  if (staged_.empty()) return {};
  const std::vector<std::string> names = std::exchange(staged_, {});
  const fs::path journal = staged_path(names.size());
  TR_TRY(
      write_text(journal, write_state([&](JsonWriter& json) { json.key("files").array(names); })));
  for (size_t i = 0; i <= names.size(); ++i) TR_TRY(sync_file(staged_path(i)));
  TR_TRY(sync_folder(root_ / staging_folder));
  if (std::rename(journal.c_str(), (root_ / journal_name).c_str()) != 0)
    return os_error("cannot create", (root_ / journal_name).string());
  TR_TRY(sync_folder(root_ / state_folder));
  return publish(names);
}

Status Lake::publish(const std::vector<std::string>& names) const {
  std::set<fs::path> parents;
  std::set<fs::path> above;
  for (const std::string& name : names) {
    fs::path folder = (root_ / name).parent_path();
    if (parents.insert(folder).second) TR_TRY(create_folders(folder, SyncNames::no));
    while (folder != root_ && above.insert(folder.parent_path()).second)
      folder = folder.parent_path();
  }
  // A file would be lost with a new folder that it was moved to.
  for (const fs::path& folder : above) TR_TRY(sync_folder(folder));
  for (size_t i = 0; i < names.size(); ++i) {
    const fs::path target = root_ / names[i];
    // One that is missing was moved before the commit was cut short.
    if (std::rename(staged_path(i).c_str(), target.c_str()) != 0 && errno != ENOENT)
      return os_error("cannot create", target.string());
  }
  for (const fs::path& folder : parents) TR_TRY(sync_folder(folder));
  if (::unlink((root_ / journal_name).c_str()) != 0)
    return os_error("cannot remove", (root_ / journal_name).string());
  // Were the journal to come back, it would give the next commit's files these names.
  return sync_folder(root_ / state_folder);
}

Status Lake::recover() const {
  std::vector<std::string> names;
  TR_TRY(read_state(*this, std::string(journal_name), [&](simdjson::dom::element json) {
    for (const std::string_view name : json["files"]) names.emplace_back(name);
  }));
  // The last export may have ended before the journal's coming or going was safe.
  TR_TRY(sync_folder(root_ / state_folder));
  if (!names.empty()) TR_TRY(publish(names));
  discard();
  return {};
}

void Lake::discard() const {
  std::error_code error;
  // In doubt there is a journal, which would take a missing file for one that was moved.
  if (fs::exists(root_ / journal_name, error) || error) return;
  for (fs::directory_iterator at(root_ / staging_folder, error), end; at != end;
       at.increment(error))
    fs::remove(*at, error);
}

}  // namespace tailrace::engine::exporting
