#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "base/errors.h"

namespace YAML {  // NOLINT(readability-identifier-naming)
class Node;
}

namespace tailrace::metrics {

/// Where a value stands, as "views/battery.yaml:12: measures[0].expression".
struct Place {
  std::string text;

  Status error(const auto&... parts) const { return invalid_argument(text, ": ", parts...); }
};

/// A text from a file. Empty if the file does not give it.
struct Placed {
  std::string text;
  Place place;

  bool empty() const { return text.empty(); }
};

/// A mapping in a YAML file, whose errors give the file, the line and the key. A key whose value is
/// null counts as absent.
class YamlMap {
 public:
  static Result<YamlMap> parse(const std::string& path, const std::string& content);

  bool has(std::string_view key) const;
  /// Of the mapping itself if it lacks the key.
  Place place(std::string_view key) const;
  /// Fails on any other key, and on one that is there twice.
  Status allow_only(const std::vector<std::string>& keys) const;

  Result<Placed> text(std::string_view key) const;
  Result<std::optional<bool>> flag(std::string_view key) const;
  /// A list of texts, or one.
  Result<std::vector<std::string>> texts(std::string_view key) const;
  Result<YamlMap> map(std::string_view key) const;
  Result<std::vector<YamlMap>> maps(std::string_view key) const;

 private:
  YamlMap(std::string path, std::string prefix, const YAML::Node& node);
  YAML::Node value(std::string_view key) const;

  std::string path_;
  std::string prefix_;  ///< The keys that lead here.
  std::shared_ptr<const YAML::Node> node_;
};

/// Fails unless the file's `version` is absent, or one that this release reads.
Status check_version(const YamlMap& file);

}  // namespace tailrace::metrics
