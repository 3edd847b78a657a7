#pragma once

#include <condition_variable>
#include <filesystem>
#include <map>
#include <memory>
#include <mutex>
#include <string>

#include "metrics/loader.h"

namespace tailrace::metrics {

/// The views in a folder and in its metrics/, or one view's file. Each call looks at the files
/// again, so that no answer comes from a view that has been edited. Thread-safe.
class Project {
 public:
  /// At least one of the two is set.
  struct Version {
    std::shared_ptr<Source> last_good;
    Status error;  ///< Of the files as they are now.
  };

  Project(Context& context, std::filesystem::path path, std::vector<Driver> drivers)
      : context_(context), path_(std::move(path)), loader_(context, std::move(drivers)) {}

  /// Other kinds of YAML files are left out. Forgets the views whose files are gone.
  std::vector<std::string> refresh_names();
  /// Fails if there is no such view.
  Result<Version> find(const std::string& name, const std::stop_token& stop);

 private:
  struct Slot {
    Version version;
    FileTexts files;
    bool is_loading = false;
    uint64_t loads = 0;
    Clock::time_point loaded_at;
  };

  std::vector<std::filesystem::path> folders() const;
  std::vector<std::string> names() const;
  Result<std::filesystem::path> path_of(const std::string& name) const;
  bool needs_loading(const Slot& slot, const std::filesystem::path& path,
                     uint64_t loads_seen) const;

  Context& context_;
  const std::filesystem::path path_;
  Loader loader_;
  std::mutex mutex_;
  std::condition_variable_any loaded_;
  std::map<std::string, std::shared_ptr<Slot>> slots_;
};

}  // namespace tailrace::metrics
