#pragma once

#include <filesystem>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "metrics/connector.h"
#include "metrics/source.h"

namespace tailrace::metrics {

/// The files that a view was made from, as they were then. Nothing for one that was not there.
using FileTexts = std::map<std::filesystem::path, std::optional<std::string>>;

/// Nothing if there is no such file.
Result<std::optional<std::string>> read_text(const std::filesystem::path& path);
bool are_unchanged(const FileTexts& files);

/// Makes a source from a view's file, and from the model and connector that it names. Thread-safe.
class Loader {
 public:
  Loader(Context& context, std::vector<Driver> drivers)
      : context_(context), drivers_(std::move(drivers)) {}

  /// Notes in `files` all that it looked for, also if it fails.
  Result<std::shared_ptr<Source>> load(const std::filesystem::path& path, FileTexts& files,
                                       const std::stop_token& stop);

 private:
  Result<std::shared_ptr<Connector>> find_connector(const Placed& name,
                                                    const std::filesystem::path& folder,
                                                    FileTexts& files);

  Context& context_;
  const std::vector<Driver> drivers_;
  std::mutex mutex_;
  /// By their files' paths and texts, so that views share their connections.
  std::map<std::string, std::weak_ptr<Connector>> connectors_;
};

}  // namespace tailrace::metrics
