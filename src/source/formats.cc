#include "source/formats.h"

#include <algorithm>
#include <array>
#include <filesystem>

#include "base/errors.h"
#include "source/mcap_file.h"
#include "source/ros/bag_file.h"
#include "source/ros/bag_folder.h"
#include "source/ros/db3_file.h"
#include "source/rrd/frame.h"
#include "source/rrd/rrd_file.h"
#include "source/text/log_file.h"

namespace tailrace::source {
namespace {

// As much of each format's magic as MCAP's is long.
constexpr std::string_view bag_start = "#ROSBAG ";
constexpr std::string_view sqlite_start = "SQLite f";

std::string name_of_file(const std::string& path) {
  return ascii_lower(std::filesystem::path(path).filename().string());
}

bool is_named_as_recording(const std::string& path) {
  constexpr std::array endings = {".mcap", ".bag", ".bag.active", ".db3", ".rrd"};
  std::string name = name_of_file(path);
  if (name.ends_with(".zstd") || name.ends_with(".zst")) name.resize(name.rfind('.'));
  return std::ranges::any_of(endings, [&](const char* ending) { return name.ends_with(ending); });
}

bool begins_as_text(const InputFile& file) {
  std::array<std::byte, mcap::magic.size()> bytes{};
  const Result<size_t> count = file.read_at(0, bytes);
  if (!count.ok() || *count == 0) return false;
  const Bytes start = Bytes(bytes).first(*count);
  if (text::Encoding::of(start).mark_size > 0) return true;
  const auto is_control = [](unsigned char c) {
    return c < ' ' && c != '\t' && c != '\n' && c != '\r';
  };
  return std::ranges::none_of(to_text(start), is_control) && !to_text(start).starts_with('\x89') &&
         !begins_with(file, "version https://git-lfs");
}

}  // namespace

bool begins_with(const InputFile& file, std::string_view start) {
  const Result<Buffer> head = file.read(0, start.size());
  return head.ok() && to_text(head->bytes()) == start;
}

Result<std::unique_ptr<FileReader>> open_reader(const FileReader::Setup& setup, bool is_whole) {
  const InputFile& file = *setup.file;
  TR_ASSIGN(const uint64_t size, file.size());
  if (size < mcap::magic.size() && !is_whole) return nullptr;
  if (begins_with(file, rrd::magic)) return rrd::open_file(setup);
  if (begins_with(file, bag_start)) return ros::BagFile::open(setup);
  if (begins_with(file, sqlite_start)) return ros::Db3File::open(setup);
  if (name_of_file(setup.path) == ros::bag_metadata_name) {
    return invalid_argument("it only describes a ROS 2 bag: name the folder that it is in");
  }
  if (begins_as_text(file) && !is_named_as_recording(setup.path)) {
    return text::LogFile::open(setup, is_whole);
  }
  TR_TRY(mcap::check_file(file));
  return std::make_unique<McapFile>(setup);
}

bool looks_like_recording(const std::string& path) {
  if (name_of_file(path).starts_with('.')) return false;
  if (is_named_as_recording(path)) return true;
  const auto file = open_input(path);
  return file.ok() && (begins_with(**file, mcap::magic) || begins_with(**file, bag_start));
}

}  // namespace tailrace::source
