#include "engine/export/layout.h"

#include "base/errors.h"
#include "base/time.h"
#include "base/utf8.h"
#include "mcap/profile.h"

namespace tailrace::engine::exporting {
namespace {

constexpr int64_t seconds_per_day = 86'400;
constexpr size_t max_folder_name = 255;
constexpr std::string_view null_value = "__HIVE_DEFAULT_PARTITION__";

/// As Hive escapes a partition's value. UTF-8 stays as it is, since Trino would take each escaped
/// byte for a character.
std::string escape(std::string_view value) {
  constexpr std::string_view special = "\"#%'*/:=?\\\x7f{[]^";
  constexpr std::string_view digits = "0123456789ABCDEF";
  std::string out;
  for (const char c : value) {
    const auto byte = static_cast<unsigned char>(c);
    if (byte < ' ' || special.find(c) != std::string_view::npos) {
      append(out, '%', digits[byte >> 4], digits[byte & 15]);
    } else {
      out += c;
    }
  }
  return out;
}

}  // namespace

std::optional<std::string> robot_of(const RecordingInfo& recording) {
  const auto label = recording.labels.find("robot");
  if (label == recording.labels.end() || label->second.empty()) return std::nullopt;
  return valid_utf8(label->second);
}

int64_t day_of(Time time) {
  constexpr Time day = seconds_per_day * nanos_per_second;
  return time / day - (time % day < 0 ? 1 : 0);
}

std::string topic_folder(std::string_view topic) {
  std::string folder = "topic=" + escape(topic);
  if (folder.size() <= max_folder_name) return folder;
  // Few enough bytes to fit if all are escaped.
  const std::string start = valid_utf8(topic.substr(0, 64));
  return concat("topic=", escape(start), "-", to_hex(mcap::stable_hash(topic)));
}

Result<std::string> partition_folder(std::string_view topic, const RecordingInfo& recording,
                                     int64_t day) {
  const std::optional<std::string> name = robot_of(recording);
  if (name == null_value || name == "\\N" || (name && ascii_lower(*name) == "null"))
    return invalid_argument("no robot can be named ", *name,
                            ", which Trino or DuckDB takes for null");
  const std::string robot = concat("robot=", name ? escape(*name) : null_value);
  if (robot.size() > max_folder_name)
    return invalid_argument("the label robot of ", recording.id, " is too long to name a folder");
  const std::string date = format_timestamp(day * seconds_per_day, 0);
  return concat(topic_folder(topic), "/", robot, "/day=", date.substr(0, date.find('T')));
}

std::string history_name(const RecordingInfo& recording) {
  const auto hash = [](std::string_view text) { return to_hex(mcap::stable_hash(text)); };
  return concat("_tailrace/recordings/", hash(robot_of(recording).value_or("")), "/",
                hash(recording.id), ".json");
}

}  // namespace tailrace::engine::exporting
