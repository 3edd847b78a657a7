#include "source/locate.h"

#include <glob.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>
#include <filesystem>
#include <set>

#include "base/errors.h"
#include "log/journal/link.h"
#include "source/formats.h"

namespace tailrace::source {
namespace {

namespace fs = std::filesystem;

void sort_naturally(std::vector<std::string>& paths) {
  std::ranges::sort(paths, [](const std::string& a, const std::string& b) {
    return ::strverscmp(a.c_str(), b.c_str()) < 0;
  });
}

Result<std::vector<std::string>> expand(const std::string& source) {
  if (source == "-" || ::access(source.c_str(), F_OK) == 0) return std::vector{source};
  const Status missing = os_error("cannot open", source);
  if (source.find_first_of("*?[") == std::string::npos) return missing;
  glob_t matches{};
  ::glob(source.c_str(), 0, nullptr, &matches);  // NOLINT(concurrency-mt-unsafe): no tilde is read
  std::vector<std::string> paths(matches.gl_pathv, matches.gl_pathv + matches.gl_pathc);
  ::globfree(&matches);
  if (paths.empty()) return not_found("no file matches ", source);
  return paths;
}

}  // namespace

Result<std::vector<std::string>> list_folder(const std::string& folder) {
  std::vector<std::string> files;
  std::error_code error;
  for (fs::directory_iterator entry(folder, error), end; !error && entry != end;
       entry.increment(error)) {
    std::error_code vanished;
    if (entry->is_regular_file(vanished) && looks_like_recording(entry->path())) {
      files.push_back(entry->path());
    }
  }
  if (error)
    return Status(StatusCode::io_error, concat("cannot list ", folder, ": ", error.message()));
  sort_naturally(files);
  return files;
}

std::string folder_of(const std::string& source) {
  const fs::path path =
      fs::path(source).has_filename() ? fs::path(source) : fs::path(source).parent_path();
  return path.has_parent_path() ? path.parent_path().string() : ".";
}

Result<Locations> locate(const std::vector<std::string>& sources, Missing missing) {
  Locations found;
  std::error_code unknown;
  for (const std::string& source : sources) {
    const Result<std::vector<std::string>> paths = expand(source);
    const bool may_come =
        missing == Missing::is_ignored ||
        (missing == Missing::is_awaited && fs::is_directory(folder_of(source), unknown));
    if (!paths.ok() && !may_come) return paths.status();
    if (!paths.ok() || *paths != std::vector{source}) found.awaited.push_back(source);
    if (!paths.ok()) continue;
    for (const std::string& path : *paths) {
      const bool is_folder = fs::is_directory(path, unknown);
      if (unknown == std::errc::io_error) return os_error("cannot examine", path, unknown);
      if (is_folder) {
        TR_ASSIGN(const auto files, list_folder(path));
        found.files.insert(found.files.end(), files.begin(), files.end());
        found.folders.push_back(path);
      } else if (!detail::journal::is_journal(path)) {
        found.files.push_back(path);
      } else if (sources.size() == 1 && path == source) {
        return invalid_argument(path, " is a crash journal: name the recording that is beside it");
      }
    }
  }
  sort_naturally(found.files);
  std::set<fs::path> seen;
  std::erase_if(found.files, [&](const std::string& path) {
    const fs::path canonical = fs::canonical(path, unknown);
    return !seen.insert(unknown ? fs::path(path) : canonical).second;
  });
  return found;
}

}  // namespace tailrace::source
