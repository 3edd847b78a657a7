#pragma once

#include <map>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace tailrace::source::ros {

/// Whether a schema names a ROS 2 type and leaves it undefined, as bags did before Iron.
inline bool lacks_definition(std::string_view name, std::string_view data) {
  return data.empty() && name.find("/msg/") != std::string_view::npos;
}

/// Finds ROS 2 types in the user's folders, or else among the standard ones. Thread-safe.
class MessageTypes {
 public:
  explicit MessageTypes(std::vector<std::string> folders) : folders_(std::move(folders)) {}

  /// The `ros2msg` schema of a type such as pkg/msg/Name, with all the types that it uses. Nothing
  /// if any of them is not found.
  std::optional<std::string> define(std::string_view type);

 private:
  /// The text of one type, named as pkg/Name.
  std::optional<std::string> find(const std::string& type);
  void list_files();

  const std::vector<std::string> folders_;
  std::once_flag listed_;
  std::map<std::string, std::vector<std::string>> files_;  ///< By stem, in the folders' order.
};

}  // namespace tailrace::source::ros
