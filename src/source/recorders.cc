#include "source/recorders.h"

#include <glob.h>
#include <sys/stat.h>

#include <algorithm>
#include <array>
#include <set>
#include <span>

#include "base/file.h"
#include "base/text.h"
#include "base/time.h"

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

/// The files that some process had open for writing at one moment.
struct Census {
  Time taken_at = 0;
  Time ended_at = 0;
  std::set<std::pair<dev_t, ino_t>> files;
};

Census take_census() {
  Census census{wall_clock()};
  glob_t links{};
  // NOLINTNEXTLINE(concurrency-mt-unsafe): no tilde is read
  ::glob("/proc/[0-9]*/fd/*", GLOB_NOSORT, nullptr, &links);
  for (const char* name : std::span(links.gl_pathv, links.gl_pathc)) {
    struct stat link{};
    struct stat target{};
    // The link's own mode tells how the file was opened.
    if (::lstat(name, &link) == 0 && (link.st_mode & S_IWUSR) != 0 && ::stat(name, &target) == 0) {
      census.files.emplace(target.st_dev, target.st_ino);
    }
  }
  ::globfree(&links);
  census.ended_at = wall_clock();
  return census;
}

}  // namespace

bool has_writer(const std::string& path) {
  if (const Result<bool> is_locked = is_being_written(path); is_locked.ok() && *is_locked)
    return true;
  struct stat file{};
  if (::stat(path.c_str(), &file) != 0) return false;
  // One census serves a folder of many unfinished files, for those that have not changed since. A
  // file's times lag behind the clock.
  thread_local Census census;
  constexpr Time clock_lag = nanos_per_second / 20;
  const Time changed_at = file.st_ctim.tv_sec * nanos_per_second + file.st_ctim.tv_nsec;
  const Time age = wall_clock() - census.ended_at;
  const bool is_current = age >= 0 && age < 4 * (census.ended_at - census.taken_at) &&
                          changed_at < census.taken_at - clock_lag;
  const std::pair id(file.st_dev, file.st_ino);
  if (!is_current || census.files.contains(id)) census = take_census();
  return census.files.contains(id);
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
