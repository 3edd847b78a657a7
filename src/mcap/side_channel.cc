#include "mcap/side_channel.h"

#include <algorithm>

#include "base/text.h"
#include "mcap/runs.h"

namespace tailrace::mcap {
namespace {

using namespace std::string_view_literals;

std::string byte_array_definition() {
  const std::string rule(80, '=');
  return concat("std_msgs/MultiArrayLayout layout\nuint8[] data\n", rule,
                "\nMSG: std_msgs/MultiArrayLayout\n"
                "std_msgs/MultiArrayDimension[] dim\nuint32 data_offset\n",
                rule,
                "\nMSG: std_msgs/MultiArrayDimension\nstring label\nuint32 size\nuint32 stride\n");
}

/// What comes before the length of `data`: an empty layout, in CDR after the mark of little-endian.
std::string_view prefix_for(std::string_view message_encoding) {
  constexpr std::string_view cdr = "\0\1\0\0\0\0\0\0\0\0\0\0"sv;
  if (message_encoding == "cdr") return cdr;
  return message_encoding == "ros1" ? cdr.substr(4) : "";
}

}  // namespace

ChannelSpec side_channel_spec(std::string_view profile) {
  ChannelSpec spec{0, Role::runs, std::string(runs_topic), "protobuf", runs_schema()};
  if (profile == ros2_profile) {
    spec.message_encoding = "cdr";
    spec.schema = {0, "std_msgs/msg/UInt8MultiArray", "ros2msg", byte_array_definition()};
    spec.metadata.emplace(qos_key, "");
  } else if (profile == ros1_profile) {
    spec.message_encoding = "ros1";
    spec.schema = {0, "std_msgs/UInt8MultiArray", "ros1msg", byte_array_definition()};
  }
  return spec;
}

Buffer wrap_runs(Buffer runs, std::string_view message_encoding) {
  const std::string_view prefix = prefix_for(message_encoding);
  if (prefix.empty()) return runs;
  Buffer wrapped;
  wrapped.append(to_bytes(prefix));
  wrapped.put(static_cast<uint32_t>(runs.size()));
  wrapped.append(runs.bytes());
  return wrapped;
}

Bytes unwrap_runs(Bytes payload, std::string_view message_encoding) {
  const size_t length_at = prefix_for(message_encoding).size();
  if (length_at == 0) return payload;
  if (payload.size() < length_at + sizeof(uint32_t)) return {};
  const Bytes data = payload.subspan(length_at + sizeof(uint32_t));
  // CDR may pad a message's end.
  return data.first(std::min<size_t>(data.size(), load<uint32_t>(&payload[length_at])));
}

}  // namespace tailrace::mcap
