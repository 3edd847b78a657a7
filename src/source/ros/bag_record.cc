#include "source/ros/bag_record.h"

#include "base/time.h"
#include "base/utf8.h"

namespace tailrace::source::ros {
namespace {

constexpr size_t length_size = sizeof(uint32_t);
/// Far above a few names and numbers. A larger length is taken for damage.
constexpr uint64_t max_header_size = uint64_t{1} << 20;

}  // namespace

bool BagFields::next(std::string_view& name, Bytes& value) {
  if (fields_.size() < length_size) return false;
  const auto length = load<uint32_t>(fields_.data());
  if (length > fields_.size() - length_size) return false;
  const Bytes field = fields_.subspan(length_size, length);
  const size_t equals = to_text(field).find('=');
  if (equals == std::string_view::npos) return false;
  name = to_text(field.first(equals));
  value = field.subspan(equals + 1);
  fields_ = fields_.subspan(length_size + length);
  return true;
}

std::optional<Bytes> BagFields::find(std::string_view name) const {
  BagFields rest = *this;
  std::string_view each;
  for (Bytes value; rest.next(each, value);) {
    if (each == name) return value;
  }
  return std::nullopt;
}

Result<Time> BagFields::time(std::string_view name) const {
  TR_ASSIGN(const auto both, number<uint64_t>(name));
  return static_cast<Time>(both & UINT32_MAX) * nanos_per_second + static_cast<Time>(both >> 32);
}

uint64_t BagHead::content_size() const {
  if (op != Op::chunk) return data_size;
  const Result<uint32_t> declared = fields.number<uint32_t>("size");
  return declared.ok() ? *declared : data_size;
}

Result<std::optional<BagHead>> parse_head(Bytes bytes) {
  if (bytes.size() < length_size) return std::nullopt;
  const uint64_t length = load<uint32_t>(bytes.data());
  if (length > max_header_size) {
    return damaged("its length is wrong: a header of ", length, " bytes is above the limit of ",
                   max_header_size);
  }
  BagHead head{.size = length + 2 * length_size};
  if (bytes.size() < head.size) return std::nullopt;
  head.fields = BagFields(bytes.subspan(length_size, length));
  head.data_size = load<uint32_t>(&bytes[length_size + length]);
  TR_ASSIGN(head.op, head.fields.number<Op>("op"));
  if (head.op < Op::message || head.op > Op::connection) return damaged("its kind is unknown");
  if (head.data_size > mcap::max_record_size) {
    return damaged("its length is wrong: ", head.data_size, " bytes are above the limit of ",
                   mcap::max_record_size);
  }
  return head;
}

Result<std::optional<BagHead>> read_head(const InputFile& file, uint64_t offset, Buffer& scratch) {
  for (size_t size = 256;; size *= 16) {
    scratch.clear();
    TR_ASSIGN(const size_t count, file.read_at(offset, scratch.extend(size)));
    TR_ASSIGN(std::optional<BagHead> head, parse_head(scratch.bytes().first(count)));
    if (head || count < size) return head;
  }
}

Result<uint16_t> connection_id(const BagHead& head) {
  TR_ASSIGN(const auto id, head.fields.number<uint32_t>("conn"));
  if (id >= Declaration::id_limit) {
    return damaged("its connection, ", id, ", is past the limit of ", Declaration::id_limit);
  }
  return static_cast<uint16_t>(id);
}

Result<Declaration> parse_connection(const BagHead& head, Bytes data) {
  // The topic in the data is the publisher's, from before any remapping.
  Declaration declared{
      {.topic = std::string(head.fields.text("topic")), .message_encoding = "ros1"},
      {.encoding = "ros1msg"}};
  TR_ASSIGN(declared.channel.id, connection_id(head));
  BagFields fields(data);
  std::string_view name;
  for (Bytes value; fields.next(name, value);) {
    if (name == "type") {
      declared.schema.name = valid_utf8(to_text(value));
    } else if (name == "message_definition") {
      declared.schema.data = to_text(value);
    } else if (name != "topic") {
      declared.channel.metadata.emplace(valid_utf8(name), valid_utf8(to_text(value)));
    }
  }
  if (!fields.empty() || declared.channel.topic.empty()) {
    return damaged("the connection is malformed");
  }
  return declared;
}

}  // namespace tailrace::source::ros
