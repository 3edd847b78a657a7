#include "source/recorders.h"

#include <glob.h>
#include <sys/stat.h>

#include <algorithm>
#include <array>
#include <span>

#include "base/file.h"
#include "base/text.h"

namespace tailrace::source {
namespace {

struct Recorder {
  std::string_view profile;  ///< Empty for any.
  std::string_view library;  ///< How its name begins. Empty for a container that is not MCAP.
  std::string_view name;
  std::string_view setting;
};

constexpr auto recorders = std::to_array<Recorder>({
    {"ros2", "libmcap", "ros2 bag record", "--storage-preset-profile fastwrite --max-cache-size 0"},
    {"ros2", "", "ros2 bag record", "--max-cache-size 0"},
    {"ros1", "", "rosbag record", "--chunksize 0"},
    {"", "foxglove-sdk", "the Foxglove SDK", "use_chunks set to false"},
    {"", "libmcap", "the MCAP library", "noChunking"},
    {"", "mcap-python", "the mcap package", "use_chunking=False"},
    {"", "python mcap", "the mcap package", "use_chunking=False"},
    {"", "mcap-r", "the mcap crate", "use_chunks(false)"},
});

bool is_open_for_writing(const char* descriptor_link, const struct stat& file) {
  struct stat link{};
  struct stat target{};
  // The link's own mode tells how the file was opened.
  return ::lstat(descriptor_link, &link) == 0 && (link.st_mode & S_IWUSR) != 0 &&
         ::stat(descriptor_link, &target) == 0 && target.st_dev == file.st_dev &&
         target.st_ino == file.st_ino;
}

}  // namespace

bool has_writer(const std::string& path) {
  if (is_being_written(path)) return true;
  struct stat file{};
  if (::stat(path.c_str(), &file) != 0) return false;
  glob_t links{};
  // NOLINTNEXTLINE(concurrency-mt-unsafe): no tilde is read
  ::glob("/proc/[0-9]*/fd/*", GLOB_NOSORT, nullptr, &links);
  const bool found =
      std::ranges::any_of(std::span(links.gl_pathv, links.gl_pathc),
                          [&](const char* link) { return is_open_for_writing(link, file); });
  ::globfree(&links);
  return found;
}

std::string advice_on_lag(const FileStatus& file) {
  for (const auto& [profile, library, name, setting] : recorders) {
    if ((profile.empty() || profile == file.profile) &&
        (library.empty() ? file.library.empty() : file.library.starts_with(library))) {
      return concat(name, " may be holding messages back until a chunk is full; with ", setting,
                    " it writes them sooner");
    }
  }
  return "";
}

}  // namespace tailrace::source
