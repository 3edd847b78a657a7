#include "log/save.h"

#include "base/durable.h"
#include "base/errors.h"
#include "log/checks.h"
#include "log/folder_sink.h"
#include "log/journal/link.h"

namespace tailrace::detail {
namespace {

namespace fs = std::filesystem;

Result<bool> is_folder(const std::string& path, const FileOptions& options) {
  std::error_code ignored;
  if (path.ends_with('/') || fs::is_directory(path, ignored)) return true;
  const bool rotates =
      options.rotate_size || options.rotate_every || options.keep || options.keep_bytes;
  if (rotates && path.ends_with(".mcap")) {
    return invalid_argument("rotation needs a folder, but ", path, " names one file");
  }
  return rotates || (!fs::path(path).has_extension() && !fs::exists(path, ignored));
}

/// The journal's path, as the files that `target` stands for give it.
Result<std::string> link_to_journal(const fs::path& target, bool is_folder,
                                    const JournalFinder& find_journal) {
  std::error_code error;
  if (is_folder) {
    TR_TRY(create_folders(target, SyncNames::yes));
  } else if (std::error_code unknown;
             fs::exists(target, unknown) && !fs::is_regular_file(target, unknown)) {
    return invalid_argument("crash_safe needs a regular file, which ", target.native(), " is not");
  }
  const fs::path real = fs::weakly_canonical(target, error);
  if (error) return os_error("cannot create", target, error);
  const fs::path folder = is_folder ? real : real.parent_path();
  TR_ASSIGN(const fs::path journal, find_journal(folder));
  return journal.lexically_relative(folder).native();
}

}  // namespace

Result<std::unique_ptr<Destination>> open_files(const std::string& path, const FileOptions& options,
                                                mcap::ProfileOptions profile,
                                                const FileCreator& create, ErrorLog& errors,
                                                const JournalFinder& find_journal) {
  if (path.empty()) return invalid_argument("the path is empty");
  if (path.find('\0') != std::string::npos) return invalid_argument("the path holds a null byte");
  TR_TRY(check(options));
  // The program may change its working folder later.
  std::error_code error;
  fs::path absolute = fs::absolute(path, error);
  if (error)
    return Status(StatusCode::io_error, concat("cannot find ", path, ": ", error.message()));

  TR_ASSIGN(const bool rotates, is_folder(path, options));
  if (find_journal) {
    TR_ASSIGN(profile.journal, link_to_journal(absolute, rotates, find_journal));
  }
  if (rotates) {
    FileSeries series(std::move(absolute), profile.recording.name, create, options.sync);
    auto sink =
        std::make_unique<FolderSink>(std::move(series), std::move(profile), options, errors);
    TR_TRY(sink->start());
    return sink;
  }
  const auto replaced = options.overwrite ? journal::Link::of(path) : std::nullopt;
  TR_ASSIGN(auto file, create(path, options.overwrite ? IfExists::replace : IfExists::fail));
  if (replaced) replaced->discard();
  auto sink = FileSink::open({absolute, std::move(file)}, std::move(profile), options,
                             std::make_shared<BackgroundQueue>(), errors);
  if (sink.ok()) return *std::move(sink);
  // Or else it would be in the way of the next try.
  if (!options.overwrite) fs::remove(absolute, error);
  return sink.status();
}

}  // namespace tailrace::detail
