#include "source/ros/message_types.h"

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <sstream>

#include "base/text.h"
#include "source/ros/standard_types.h"

namespace tailrace::source::ros {
namespace {

namespace fs = std::filesystem;

/// As pkg/Name. `package` is that of a name which has none.
std::string short_name(std::string_view type, std::string_view package) {
  const size_t slash = type.find('/');
  if (slash != std::string_view::npos) package = type.substr(0, slash);
  return concat(package, "/", type.substr(type.rfind('/') + 1));
}

std::string package_of(const fs::path& file) {
  const fs::path folder = file.parent_path();
  return (folder.filename() == "msg" ? folder.parent_path() : folder).filename();
}

std::optional<std::string> read_text(const std::string& path) {
  std::ifstream in(path);
  if (!in) return std::nullopt;
  std::string text(std::istreambuf_iterator<char>(in), {});
  if (text.starts_with("\xEF\xBB\xBF")) text.erase(0, 3);
  return text;
}

/// The types of the fields that are messages. Only their names have a capital.
std::vector<std::string> types_used(const std::string& text, std::string_view package) {
  std::vector<std::string> types;
  std::istringstream lines(text);
  for (std::string line; std::getline(lines, line);) {
    std::string type;
    std::istringstream(line) >> type;
    type.resize(std::min(type.find_first_of("#[<"), type.size()));
    if (ascii_lower(type) == type) continue;
    types.push_back(short_name(type, package));
  }
  return types;
}

}  // namespace

std::optional<std::string> MessageTypes::define(std::string_view type) {
  std::string schema;
  std::vector<std::string> needed = {short_name(type, "")};
  for (size_t i = 0; i < needed.size(); ++i) {
    const std::string name = needed[i];
    const std::optional<std::string> text = find(name);
    if (!text) return std::nullopt;
    if (i > 0) append(schema, "\n", std::string(80, '='), "\nMSG: ", name, "\n");
    schema += *text;
    for (std::string& used : types_used(*text, name.substr(0, name.find('/')))) {
      if (std::ranges::count(needed, used) == 0) needed.push_back(std::move(used));
    }
  }
  return schema;
}

std::optional<std::string> MessageTypes::find(const std::string& type) {
  std::call_once(listed_, [this] { list_files(); });
  const size_t slash = type.find('/');
  const auto namesakes = files_.find(type.substr(slash + 1));
  if (namesakes == files_.end()) return standard_type(type);
  const std::vector<std::string>& paths = namesakes->second;
  for (const std::string& path : paths) {
    if (package_of(path) == type.substr(0, slash)) return read_text(path);
  }
  if (auto standard = standard_type(type)) return standard;
  // A loose file does not say whose it is. One in another package's msg folder is not this type.
  const bool is_loose = paths.size() == 1 && fs::path(paths[0]).parent_path().filename() != "msg";
  return is_loose ? read_text(paths[0]) : std::nullopt;
}

void MessageTypes::list_files() {
  for (const std::string& folder : folders_) {
    std::vector<fs::path> found;
    std::error_code error;
    for (fs::recursive_directory_iterator entry(
             fs::canonical(folder, error), fs::directory_options::skip_permission_denied, error);
         !error && entry != fs::recursive_directory_iterator(); entry.increment(error)) {
      std::error_code unknown;
      if (entry->path().extension() == ".msg" && entry->is_regular_file(unknown)) {
        found.push_back(entry->path());
      }
    }
    std::ranges::sort(found);
    for (const fs::path& path : found) files_[path.stem()].push_back(path);
  }
}

}  // namespace tailrace::source::ros
