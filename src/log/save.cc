#include "log/save.h"

#include "base/errors.h"
#include "log/checks.h"
#include "log/folder_sink.h"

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

}  // namespace

Result<std::unique_ptr<Destination>> open_files(const std::string& path, const FileOptions& options,
                                                mcap::ProfileOptions profile,
                                                const FileCreator& create, ErrorLog& errors) {
  if (path.empty()) return invalid_argument("the path is empty");
  if (path.find('\0') != std::string::npos) return invalid_argument("the path holds a null byte");
  TR_TRY(check(options));
  // The program may change its working folder later.
  std::error_code error;
  fs::path absolute = fs::absolute(path, error);
  if (error)
    return Status(StatusCode::io_error, concat("cannot find ", path, ": ", error.message()));

  TR_ASSIGN(const bool rotates, is_folder(path, options));
  if (rotates) {
    FileSeries series(std::move(absolute), profile.recording.name, create, options.sync);
    auto sink =
        std::make_unique<FolderSink>(std::move(series), std::move(profile), options, errors);
    TR_TRY(sink->start());
    return sink;
  }
  TR_ASSIGN(auto file, create(path, options.overwrite ? IfExists::replace : IfExists::fail));
  auto sink = FileSink::open({absolute, std::move(file)}, std::move(profile), options,
                             std::make_shared<BackgroundQueue>(), errors);
  if (sink.ok()) return *std::move(sink);
  // Or else it would be in the way of the next try.
  if (!options.overwrite) fs::remove(absolute, error);
  return sink.status();
}

}  // namespace tailrace::detail
