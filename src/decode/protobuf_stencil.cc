#include "decode/protobuf_stencil.h"

#include <algorithm>

namespace tailrace::decode::protobuf {
namespace {

/// Marks the bits of a message that decide how it is walked.
class Marker {
 public:
  explicit Marker(Bytes message) : message_(message), mask_(message.size()) {}

  /// Calls `visit` with each known field of `body` and its bytes. False if there is a group.
  bool mark(const Node& type, Bytes body, const auto& visit) {
    wire::Reader in(body);
    wire::Field value;
    for (Bytes before = body; in.next(value); before = in.rest()) {
      const Bytes whole = before.first(before.size() - in.rest().size());
      const Node* field = find_field(type, value.number);
      if (!mark_field(field, value, whole)) return false;
      if (field) visit(*field, whole);
    }
    return in.ok();
  }

  Bytes mask() const { return mask_; }

 private:
  static constexpr std::byte all_bits{0xFF};
  static constexpr std::byte continuation_bit{0x80};

  static void ignore(const Node& /*field*/, Bytes /*whole*/) {}

  bool mark_field(const Node* field, const wire::Field& value, Bytes whole) {
    if (value.type == wire::Type::group_start || value.type == wire::Type::group_end) return false;
    Bytes after_tag = whole;
    uint64_t tag = 0;
    wire::take_varint(after_tag, tag);
    set(whole.first(whole.size() - after_tag.size()), all_bits);
    if (value.type == wire::Type::varint) set(after_tag, continuation_bit);
    if (value.type != wire::Type::bytes) return true;
    set(after_tag.first(after_tag.size() - value.bytes.size()), all_bits);
    if (field == nullptr) return true;
    if (field->wire_type == wire::Type::varint) set(value.bytes, continuation_bit);
    return field->kind != Node::Kind::message || mark(*field, value.bytes, ignore);
  }

  void set(Bytes part, std::byte bits) {
    std::fill_n(mask_.begin() + (part.data() - message_.data()), part.size(), bits);
  }

  Bytes message_;
  std::vector<std::byte> mask_;
};

/// Whether its value is simply the last one on the wire, as is that of each field inside it.
bool is_singular_throughout(const Node& field) {
  return !field.is_repeated() && field.oneof == 0 && field.kind != Node::Kind::opaque &&
         std::ranges::all_of(field.fields, is_singular_throughout);
}

/// For the fields in `body`, which lies in `message`.
void add_places(const Node& type, Bytes body, Bytes message, std::vector<Stencil::Place>& places) {
  wire::Reader in(body);
  wire::Field value;
  for (Bytes rest = body; in.next(value); rest = in.rest()) {
    const Node* field = find_field(type, value.number);
    if (field == nullptr) continue;
    uint64_t tag = 0;
    wire::take_varint(rest, tag);
    const Bytes bytes =
        value.type == wire::Type::bytes ? value.bytes : rest.first(rest.size() - in.rest().size());
    places.push_back({field->id,
                      value.type,
                      {static_cast<size_t>(bytes.data() - message.data()), bytes.size()}});
    if (field->kind == Node::Kind::message) add_places(*field, bytes, message, places);
  }
}

}  // namespace

std::optional<Stencil> Stencil::cut(const Node& root, Bytes message,
                                    const std::vector<bool>& is_needed) {
  constexpr size_t word_size = sizeof(uint64_t);
  if (message.size() < word_size) return std::nullopt;
  Stencil stencil;
  stencil.size_ = message.size();
  const auto note = [&](const Node& field, Bytes whole) {
    if (!is_needed[&field - root.fields.data()]) return;
    if (is_singular_throughout(field)) {
      add_places(root, whole, message, stencil.places_);
      return;
    }
    const auto offset = static_cast<size_t>(whole.data() - message.data());
    std::vector<Stretch>& needed = stencil.to_scan_;
    if (needed.empty() || needed.back().offset + needed.back().size != offset) {
      needed.push_back({offset});
    }
    needed.back().size += whole.size();
  };
  Marker marker(message);
  if (!marker.mark(root, message, note)) return std::nullopt;

  const Bytes mask = marker.mask();
  for (size_t next = 0; next < mask.size();) {
    if (mask[next] == std::byte{0}) {
      ++next;
      continue;
    }
    const size_t offset = std::min(next, mask.size() - word_size);
    const auto bits = load<uint64_t>(&mask[offset]);
    stencil.words_.push_back({offset, bits, load<uint64_t>(&message[offset]) & bits});
    next += word_size;
  }
  return stencil;
}

}  // namespace tailrace::decode::protobuf
