#include "source/ros/bag_folder.h"

#include <yaml-cpp/yaml.h>

#include <filesystem>
#include <set>

#include "base/errors.h"
#include "base/file.h"
#include "base/utf8.h"
#include "source/text/encoding.h"

namespace tailrace::source::ros {
namespace {

namespace fs = std::filesystem;

constexpr const char* root_key = "rosbag2_bagfile_information";
constexpr uint64_t max_metadata_size = uint64_t{64} << 20;

/// A bag's file is there whether or not it has been decompressed.
std::string plain_name(const fs::path& path) {
  return (path.extension() == ".zstd" ? path.stem() : path.filename()).string();
}

}  // namespace

Result<BagMetadata> parse_bag_metadata(const std::string& yaml) {
  try {
    const YAML::Node document = YAML::Load(yaml);
    const YAML::Node bag = document[root_key] ? document[root_key] : document;
    if (!bag.IsMap() || !bag["relative_file_paths"] || !bag["relative_file_paths"].IsSequence()) {
      return damaged("it has no list relative_file_paths");
    }
    BagMetadata metadata{.messages = bag["message_count"].as<uint64_t>(0)};
    // Up to version 3, a path began with the bag's folder.
    for (const YAML::Node& path : bag["relative_file_paths"]) {
      const auto text = path.as<std::string>();
      metadata.files.push_back(text.substr(text.find_last_of("/\\") + 1));
    }
    if (const YAML::Node custom = bag["custom_data"]; custom && custom.IsMap()) {
      for (const auto& entry : custom) {
        const YAML::Node value = entry.second;
        metadata.custom_data[valid_utf8(entry.first.as<std::string>())] =
            valid_utf8(value.IsScalar() ? value.Scalar() : YAML::Dump(value));
      }
    }
    return metadata;
  } catch (const YAML::Exception& error) {
    return damaged(printable(error.what()));
  }
}

Result<std::optional<BagMetadata>> read_bag_metadata(const std::string& folder) {
  const fs::path path = fs::path(folder) / bag_metadata_name;
  std::error_code missing;
  if (!fs::is_regular_file(path, missing)) return std::nullopt;
  TR_ASSIGN(const auto file, open_input(path));
  TR_ASSIGN(const uint64_t size, file->size());
  TR_ASSIGN(const Buffer bytes, file->read(0, std::min(size, max_metadata_size)));
  const text::Encoding encoding = text::Encoding::of(bytes.bytes());
  const std::string yaml = encoding.to_utf8(bytes.bytes().subspan(encoding.mark_size));
  if (yaml.find(root_key) == std::string::npos) return std::nullopt;
  TR_ASSIGN(BagMetadata metadata, parse_bag_metadata(yaml));
  return metadata;
}

void check_bag_folder(const std::string& folder, const std::vector<std::string>& files,
                      Problems& problems) {
  const std::string subject = fs::path(folder) / bag_metadata_name;
  const auto read = read_bag_metadata(folder);
  if (!read.ok()) {
    problems.report({Problem::Kind::undecodable, subject,
                     "the bag was read without it: " + read.status().message()});
    return;
  }
  const std::optional<BagMetadata>& metadata = *read;
  if (!metadata) return;
  std::set<fs::path> found;
  for (const fs::path path : files) found.insert(path.parent_path() / plain_name(path));
  for (const std::string& name : metadata->files) {
    if (found.contains(fs::path(folder) / plain_name(name))) continue;
    problems.report(
        {Problem::Kind::damaged_bytes, subject,
         concat("it lists ", printable(name), ", which is missing or is no recording")});
  }
}

bool was_closed_by_recorder(const std::string& path) {
  std::error_code missing;
  // A pipe has no folder, and the recorder compresses a file only once it is done with it.
  if (!fs::is_regular_file(path, missing) || path.ends_with(".zstd")) return true;
  if (fs::exists(fs::path(path).parent_path() / bag_metadata_name, missing)) return true;
  const size_t mark = path.rfind('_');
  const size_t dot = path.rfind('.');
  if (mark == std::string::npos || dot == std::string::npos || dot < mark) return false;
  const auto number = parse_integer<uint32_t>(path.substr(mark + 1, dot - mark - 1));
  if (!number) return false;
  const std::string next =
      concat(path.substr(0, mark + 1), *number + uint64_t{1}, path.substr(dot));
  return fs::exists(next, missing) || fs::exists(next + ".zstd", missing);
}

}  // namespace tailrace::source::ros
