#include "types/keyframes.h"

#include <optional>

#include "base/protobuf_wire.h"

namespace tailrace::detail {
namespace {

constexpr std::string_view start_code("\0\0\1", 3);

/// Moves `stream` past the next start code, and gives the first byte of the NAL unit there.
std::optional<uint8_t> next_nal_header(std::string_view& stream) {
  const size_t start = stream.find(start_code);
  if (start == std::string_view::npos) return std::nullopt;
  stream.remove_prefix(start + start_code.size());
  if (stream.empty()) return std::nullopt;
  return static_cast<uint8_t>(stream.front());
}

/// An open bitstream unit of AV1.
struct Obu {
  enum class Type : uint8_t { sequence_header = 1, frame_header = 3, frame = 6 };
  Type type;
  Bytes payload;
};

std::optional<Obu> take_obu(Bytes& stream) {
  if (stream.empty()) return std::nullopt;
  const auto header = static_cast<uint8_t>(stream.front());
  const bool has_extension = (header & 0x04) != 0;
  const bool has_size = (header & 0x02) != 0;
  const size_t header_size = has_extension ? 2 : 1;
  if (stream.size() < header_size) return std::nullopt;
  stream = stream.subspan(header_size);

  uint64_t size = stream.size();
  // AV1's leb128 is protobuf's varint.
  if (has_size && (!wire::take_varint(stream, size) || size > stream.size())) return std::nullopt;
  const Obu obu = {static_cast<Obu::Type>(header >> 3 & 0x0F), stream.first(size)};
  stream = stream.subspan(size);
  return obu;
}

}  // namespace

bool is_h264_keyframe(Bytes frame) {
  constexpr int first_slice_type = 1;
  constexpr int idr_slice_type = 5;
  std::string_view stream = to_text(frame);
  while (const auto header = next_nal_header(stream)) {
    const int type = *header & 0x1F;
    if (type >= first_slice_type && type <= idr_slice_type) return type == idr_slice_type;
  }
  return false;
}

bool is_h265_keyframe(Bytes frame) {
  constexpr int first_irap_type = 16;
  constexpr int last_irap_type = 23;
  constexpr int last_slice_type = 31;
  std::string_view stream = to_text(frame);
  while (const auto header = next_nal_header(stream)) {
    const int type = *header >> 1 & 0x3F;
    if (type <= last_slice_type) return type >= first_irap_type && type <= last_irap_type;
  }
  return false;
}

bool is_vp9_keyframe(Bytes frame) {
  if (frame.empty()) return false;
  // From the top: a marker of 0b10, two bits of profile, one more in profile 3, and then
  // show_existing_frame and frame_type, which are both 0 in a keyframe.
  const auto header = static_cast<uint8_t>(frame.front());
  const bool is_profile_3 = (header & 0x30) == 0x30;
  return header >> 6 == 0b10 && (header & (is_profile_3 ? 0x06 : 0x0C)) == 0;
}

bool is_av1_keyframe(Bytes temporal_unit) {
  while (const auto obu = take_obu(temporal_unit)) {
    if (obu->payload.empty()) continue;
    const auto first = static_cast<uint8_t>(obu->payload.front());
    // With reduced_still_picture_header, each frame is a keyframe and does not say so.
    if (obu->type == Obu::Type::sequence_header && (first & 0x08) != 0) return true;
    if (obu->type == Obu::Type::frame_header || obu->type == Obu::Type::frame) {
      // show_existing_frame is 0, frame_type is KEY_FRAME (00), and show_frame is 1.
      return first >> 4 == 0b0001;
    }
  }
  return false;
}

bool is_annex_b(Bytes frame) {
  const std::string_view stream = to_text(frame);
  const size_t zeros = stream.find_first_not_of('\0');
  return zeros != std::string_view::npos && zeros >= 2 && stream[zeros] == '\1';
}

}  // namespace tailrace::detail
