#include "views/robot/packages.h"

#include <algorithm>
#include <deque>
#include <map>
#include <ranges>
#include <set>

#include "base/errors.h"
#include "base/file.h"
#include "base/percent_encoding.h"
#include "views/robot/xml.h"

namespace tailrace::views::robot {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view input_name = "package paths";
/// So that a search of a whole home folder ends.
constexpr size_t most_folders_searched = 50'000;
constexpr size_t longest_manifest = size_t{1} << 20;

bool is_there(const fs::path& path) {
  std::error_code unreadable;
  return fs::exists(path, unreadable);
}

/// The name that its manifest gives the package in a folder.
Result<std::string> read_package_name(const fs::path& folder) {
  const fs::path manifest = folder / "package.xml";
  std::error_code error;
  const uintmax_t size = fs::file_size(manifest, error);
  if (error || size > longest_manifest) return not_found("it is no package");
  TR_ASSIGN(const auto file, open_input(manifest));
  TR_ASSIGN(const Buffer text, file->read(0, size));
  const Result<Element> document = parse_xml(to_text(text.bytes()));
  const std::string own = folder.filename();
  return document.ok() ? document->get("package.name", own) : own;
}

/// As colcon and catkin mark folders that are not to be searched, such as build/.
bool is_ignored(const fs::path& folder) {
  return folder.filename().string().starts_with('.') ||
         std::ranges::any_of(std::array{"COLCON_IGNORE", "CATKIN_IGNORE", "AMENT_IGNORE"},
                             [&](const char* marker) { return is_there(folder / marker); });
}

std::vector<fs::path> subfolders(const fs::path& folder) {
  std::vector<fs::path> found;
  std::error_code error;
  for (fs::directory_iterator entry(folder, error), end; entry != end; entry.increment(error)) {
    if (std::error_code broken; entry->is_directory(broken) && !is_ignored(*entry))
      found.push_back(*entry);
  }
  std::ranges::sort(found);
  return found;
}

/// Those with a manifest under one folder.
struct Packages {
  std::map<std::string, std::string> folders;

  size_t bytes() const {
    size_t total = sizeof *this;
    for (const auto& [name, folder] : folders) total += 96 + name.size() + folder.size();
    return total;
  }
};

/// Of two with one name, the one that is less deep wins.
Result<Packages> search(const cache::Scope& scope, const fs::path& root) {
  Packages packages;
  std::set<fs::path> seen;  // Links may form a cycle.
  for (std::deque<fs::path> queue = {root}; !queue.empty() && seen.size() < most_folders_searched;
       queue.pop_front()) {
    TR_TRY(scope.check_running());
    const fs::path folder = queue.front();
    if (std::error_code error; !seen.insert(fs::canonical(folder, error)).second) continue;
    if (const Result<std::string> name = read_package_name(folder); name.ok()) {
      packages.folders.emplace(*name, folder);
    } else {
      std::ranges::copy(subfolders(folder), std::back_inserter(queue));
    }
  }
  return packages;
}

Result<fs::path> find_package(cache::Scope& scope, std::span<const fs::path> roots,
                              const std::string& name) {
  for (const fs::path& root : roots) {
    if (is_there(root / "share" / name)) return root / "share" / name;
    TR_ASSIGN(const auto packages,
              scope.resolve<Packages>({"packages", root},
                                      [&](cache::Scope& inner) { return search(inner, root); }));
    const auto found = packages->folders.find(name);
    if (found != packages->folders.end()) return fs::path(found->second);
    // A copy of only the meshes has no manifest.
    if (is_there(root / name)) return root / name;
    if (root.filename() == name) return root;
  }
  return not_found("the package \"", printable(name),
                   "\" is not found; give its folder with --package-path");
}

bool leaves_folder(const fs::path& relative) {
  return relative.empty() || *relative.begin() == "..";
}

/// `path` is NAME/… . What is opened holds no "..", which a link could turn another way.
Result<fs::path> locate_in_package(cache::Scope& scope, std::span<const fs::path> roots,
                                   std::string_view path) {
  const std::string name(path.substr(0, path.find('/')));
  const fs::path inside = fs::path(path.substr(name.size())).relative_path().lexically_normal();
  if (name.empty() || name.starts_with('.') || leaves_folder(inside))
    return invalid_argument("it names no file inside a package");
  TR_ASSIGN(const fs::path folder, find_package(scope, roots, name));
  return folder / inside;
}

Result<fs::path> locate_absolute(cache::Scope& scope, std::span<const fs::path> roots,
                                 const fs::path& path) {
  for (const fs::path& root : roots) {
    if (!leaves_folder(path.lexically_relative(root))) return path;
  }
  // What xacro's $(find NAME) gave on the robot, whose packages are elsewhere here.
  constexpr std::string_view share = "/share/";
  if (const size_t at = path.native().rfind(share); at != std::string::npos)
    return locate_in_package(scope, roots, path.native().substr(at + share.size()));
  return not_found("it is outside every folder given with --package-path");
}

}  // namespace

void set_package_paths(cache::Resolver& resolver, std::span<const std::string> folders) {
  std::string all;
  for (const std::string& folder : folders) {
    std::error_code error;
    const fs::path root = (fs::absolute(folder, error) / "").lexically_normal().parent_path();
    if (!error) append(all, root.native(), '\0');
  }
  resolver.set_input(std::string(input_name), all);
}

Result<fs::path> locate_file(cache::Scope& scope, std::string_view address) {
  std::vector<fs::path> roots;
  const std::string all = scope.input(input_name).value_or("");
  for (const auto root : std::views::split(all, '\0')) {
    if (!root.empty()) roots.emplace_back(root.begin(), root.end());
  }
  const std::string plain = percent_decode(address);
  if (plain.find('\0') != std::string::npos) return invalid_argument("it holds a zero byte");

  constexpr std::string_view package = "package://";
  constexpr std::string_view file = "file://";
  if (plain.starts_with(package))
    return locate_in_package(scope, roots, std::string_view(plain).substr(package.size()));
  const fs::path path = plain.substr(plain.starts_with(file) ? file.size() : 0);
  if (path.is_absolute()) return locate_absolute(scope, roots, path.lexically_normal());
  return unsupported("only package://NAME/… and files under --package-path are read");
}

}  // namespace tailrace::views::robot
