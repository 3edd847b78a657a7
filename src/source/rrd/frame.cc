#include "source/rrd/frame.h"

#include <lz4.h>

#include <climits>

#include "base/errors.h"
#include "base/protobuf_wire.h"
#include "base/utf8.h"
#include "mcap/expansion.h"

namespace tailrace::source::rrd {
namespace {

constexpr uint32_t payload_field = 5;
/// Where builds from before the release of 0.23 put it. Their enums count from 0, not 1.
constexpr uint32_t early_payload_field = 1000;

constexpr uint64_t uncompressed = 1;
constexpr uint64_t lz4_block = 2;
constexpr uint64_t arrow_ipc = 1;
constexpr uint64_t blueprint_store = 2;

bool is_payload(uint64_t number) {
  return number == payload_field || number == early_payload_field;
}

Status malformed() { return damaged("a frame is not a protobuf message"); }

/// The last field of a number, or an empty one. Damage shows as a field that is missing.
wire::Field field_of(Bytes message, uint32_t number) {
  wire::Field found;
  wire::Reader reader(message);
  for (wire::Field field; reader.next(field);) {
    if (field.number == number) found = field;
  }
  return found;
}

bool is_well_formed(Bytes message) {
  wire::Reader reader(message);
  for (wire::Field field; reader.next(field);) {
    if (field.type == wire::Type::group_start || field.type == wire::Type::group_end) return false;
  }
  return reader.ok();
}

std::string text_of(Bytes message, uint32_t number) {
  return valid_utf8(to_text(field_of(message, number).bytes));
}

StoreId read_store_id(Bytes id, uint64_t enum_shift = 0) {
  return {field_of(id, 1).integer + enum_shift == blueprint_store, text_of(id, 2),
          text_of(field_of(id, 3).bytes, 1)};
}

Status read_store_info(Frame& frame) {
  const Bytes info = field_of(frame.body.bytes(), 2).bytes;
  const Bytes id = field_of(info, 2).bytes;
  if (id.empty()) return damaged("a frame names no recording");
  frame.store = read_store_id(id);
  if (frame.store.application.empty())
    frame.store.application = text_of(field_of(info, 1).bytes, 1);
  return {};
}

Status read_chunk(Frame& frame) {
  const Bytes body = frame.body.bytes();
  const Bytes early_payload = field_of(body, early_payload_field).bytes;
  const uint64_t enum_shift = early_payload.empty() ? 0 : 1;
  const Bytes id = field_of(body, 1).bytes;
  frame.payload = early_payload.empty() ? field_of(body, payload_field).bytes : early_payload;
  if (id.empty() || !is_well_formed(id)) return damaged("a frame names no recording");
  if (frame.payload.empty()) return damaged("a chunk has no data");
  frame.store = read_store_id(id, enum_shift);
  frame.compression = field_of(body, 2).integer + enum_shift;
  frame.plain_size = field_of(body, 3).integer;
  frame.encoding = field_of(body, 4).integer;
  return {};
}

}  // namespace

Result<std::string> read_header(Bytes header) {
  constexpr size_t version_end = 7;
  constexpr size_t serializer_at = 9;
  constexpr int protobuf_serializer = 2;
  if (header.size() < version_end) return damaged("a Rerun file that ends within its header");
  const auto at = [&](size_t place) { return static_cast<int>(header[place]); };
  std::string version = concat(at(4), '.', at(5), '.', at(6));
  if (at(4) == 0 && at(5) < 23) {
    return unsupported("written by Rerun ", version,
                       ", which is too old: Tailrace reads the files of 0.23 and later");
  }
  if (!to_text(header).starts_with("RRF2") ||
      (header.size() > serializer_at && at(serializer_at) != protobuf_serializer)) {
    return unsupported("written by Rerun ", version, " in a form that Tailrace does not know");
  }
  return version;
}

Status check_body_start(uint64_t length, Bytes start) {
  if (length > UINT32_MAX)
    return damaged("a frame claims ", length, " bytes, above the limit of ", UINT32_MAX);
  wire::Reader reader(start);
  Bytes rest = start;
  for (wire::Field field; reader.next(field);) rest = reader.rest();

  // What is left is the field that `start` cuts short.
  uint64_t tag = 0;
  uint64_t size = 0;
  if (!wire::take_varint(rest, tag)) return {};
  if (tag >> 3 == 0) return malformed();
  if (static_cast<wire::Type>(tag & 7) != wire::Type::bytes || !wire::take_varint(rest, size))
    return {};
  const uint64_t room = length - (start.size() - rest.size());
  if (size <= room && (!is_payload(tag >> 3) || room - size <= longest_tail)) return {};
  return damaged("a frame's length does not fit its content");
}

Result<Frame> parse_frame(FrameKind kind, uint64_t offset, Buffer body) {
  Frame frame{kind, offset, std::move(body)};
  if (!is_well_formed(frame.body.bytes())) return malformed();
  if (kind == FrameKind::chunk) {
    TR_TRY(read_chunk(frame));
  } else if (kind == FrameKind::store_info) {
    TR_TRY(read_store_info(frame));
  } else if (!field_of(frame.body.bytes(), payload_field).bytes.empty()) {
    return damaged("a chunk's frame has the wrong kind");
  }
  return frame;
}

Result<Buffer> unpack_payload(const Frame& frame) {
  constexpr uint64_t best_lz4_ratio = 255;
  if (frame.encoding != arrow_ipc)
    return unsupported("a chunk has the unknown encoding ", frame.encoding);
  Buffer plain;
  if (frame.compression == uncompressed) {
    plain.append(frame.payload);
    return plain;
  }
  if (frame.compression != lz4_block)
    return unsupported("a chunk has the unknown compression ", frame.compression);
  if (frame.payload.size() > INT_MAX || frame.plain_size > INT_MAX || frame.plain_size == 0 ||
      frame.plain_size > frame.payload.size() * best_lz4_ratio) {
    return damaged("a chunk of ", frame.payload.size(), " bytes claims to unpack to ",
                   frame.plain_size, ", and the limit is ", best_lz4_ratio, " times its size, and ",
                   INT_MAX);
  }
  const auto size = static_cast<int>(frame.plain_size);
  TR_ASSIGN(const auto room, mcap::make_room(plain, size));
  const int unpacked =
      LZ4_decompress_safe(to_text(frame.payload).begin(), reinterpret_cast<char*>(room.data()),
                          static_cast<int>(frame.payload.size()), size);
  if (unpacked != size) return damaged("a chunk's LZ4 data is damaged");
  return plain;
}

}  // namespace tailrace::source::rrd
