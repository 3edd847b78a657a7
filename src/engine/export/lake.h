#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <stop_token>
#include <string>
#include <vector>

#include "base/file.h"

namespace tailrace::engine::exporting {

/// Tailrace's own files in an export's folder. Trino and pyarrow pass over a name that starts so.
inline constexpr std::string_view state_folder = "_tailrace";

/// The folder of an export, locked against other exports. Its files change only by commits, each of
/// which survives a kill or a loss of power whole or not at all. Names are relative to the folder.
class Lake {
 public:
  /// Creates the folder if need be, and completes a commit that was cut short. Calls `on_wait` if
  /// another export has it.
  static Result<Lake> open(const std::string& folder, const std::stop_token& stop,
                           const std::function<void()>& on_wait);

  /// Absolute.
  const std::filesystem::path& root() const { return root_; }
  /// Nothing if there is no such file.
  Result<std::optional<std::string>> read(const std::string& name) const;

  /// The path to write a file to, which the next commit gives this name.
  std::string stage(std::string name);
  /// Stages nothing if the file has that text already.
  Status stage_text(const std::string& name, const std::string& text);
  Status commit();
  /// Removes what is staged, unless a commit of it has begun.
  void discard() const;

 private:
  std::filesystem::path staged_path(size_t index) const;
  Status recover() const;
  Status publish(const std::vector<std::string>& names) const;

  std::filesystem::path root_;
  Descriptor lock_;
  std::vector<std::string> staged_;
};

}  // namespace tailrace::engine::exporting
