#pragma once

#include <array>
#include <map>
#include <span>
#include <string>
#include <vector>

#include "mcap/row.h"
#include "tailrace/live.h"

/// The Foxglove WebSocket protocol, and what two Tailrace ends add to it. docs/wire.md specifies
/// the latter, and released programs depend on every name here.
namespace tailrace::live {

inline constexpr std::array<std::string_view, 2> subprotocols = {"foxglove.sdk.v1",
                                                                 "foxglove.websocket.v1"};

/// A client offers the extension with this header, and the server accepts it with this key in the
/// metadata of its serverInfo.
inline constexpr std::string_view extension_header = "Tailrace-Extension";
inline constexpr std::string_view extension_key = "tailrace.extension";
inline constexpr std::string_view extension_version = "1";

/// The first byte of a server's binary message.
enum class Opcode : uint8_t { message = 0x01, time = 0x02, row = 0x80, attachment = 0x81 };

/// Whether an advertisement holds such a schema in base64.
inline bool is_binary_schema(std::string_view encoding) {
  return encoding == "protobuf" || encoding == "flatbuffer" || encoding == "capnproto";
}

using ChannelId = uint32_t;
using Drops = std::map<std::string, uint64_t>;  ///< By topic.

// A server's text messages.

std::string server_info(std::string_view name, std::string_view session, bool with_extension);
std::string advertise(std::span<const std::pair<ChannelId, const mcap::ChannelSpec*>> channels);
std::string unadvertise(ChannelId channel);
std::string status(StatusLevel level, std::string_view text, std::string_view id = {});
std::string remove_status(std::string_view id);
std::string drops_status(const Drops& drops);

std::string describe_stream(const mcap::ChannelSpec& spec, const mcap::ChannelOwner& owner,
                            const RecordingInfo& recording);
std::string describe_metadata(const Metadata& metadata);
inline constexpr std::string_view ready_message = R"({"op":"tailrace.ready"})";

// A server's binary messages.

Buffer encode_time(Time time);
Buffer encode_attachment(const Attachment& attachment);
Result<Attachment> decode_attachment(Bytes message);

/// The message that holds a row with all that the profile knows of it. Its payload comes last.
void encode_row(const mcap::Row& row, uint32_t stream, Buffer& out);
/// All of that but the payload.
void encode_row_head(const mcap::Row& row, uint32_t stream, Buffer& out);

class RowDecoder {
 public:
  struct Decoded {
    uint32_t stream = 0;
    mcap::Row row;  ///< With no channel.
  };
  /// The result is valid as long as `message`, and until the next call.
  Result<Decoded> decode(Bytes message);

 private:
  std::vector<TimelineValue> timelines_;
  std::vector<std::string> fields_;
};

}  // namespace tailrace::live
