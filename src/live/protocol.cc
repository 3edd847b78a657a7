#include "live/protocol.h"

#include "base/errors.h"
#include "base/json_writer.h"
#include "mcap/codec.h"

namespace tailrace::live {
namespace {

using mcap::detail::FieldReader;
using mcap::detail::FieldWriter;

constexpr Time not_a_copy = -1;
constexpr size_t max_timelines = 256;

/// An object with this `op`, and the members that `fill` adds.
std::string operation(std::string_view op, const auto& fill) {
  std::string text;
  JsonWriter json(text);
  fill(json.begin_object().member("op", op));
  json.end_object();
  return text;
}

void write_map(JsonWriter& json, std::string_view name, const auto& map) {
  json.key(name).begin_object();
  for (const auto& [key, value] : map) json.member(key, value);
  json.end_object();
}

void write_format(JsonWriter& json, const mcap::ChannelSpec& spec, bool is_base64) {
  const mcap::Schema& schema = spec.schema;
  json.member("topic", spec.topic).member("encoding", spec.message_encoding);
  json.member("schemaName", schema.name);
  if (!schema.encoding.empty()) json.member("schemaEncoding", schema.encoding);
  is_base64 ? json.member("schema", to_bytes(schema.data)) : json.member("schema", schema.data);
}

}  // namespace

std::string server_info(std::string_view name, std::string_view session, bool with_extension) {
  return operation("serverInfo", [&](JsonWriter& json) {
    json.member("name", name).member("sessionId", session);
    json.key("capabilities").begin_array().value("time").end_array();
    json.key("metadata").begin_object();
    if (with_extension) json.member(extension_key, extension_version);
    json.end_object();
  });
}

std::string advertise(std::span<const std::pair<ChannelId, const mcap::ChannelSpec*>> channels) {
  return operation("advertise", [&](JsonWriter& json) {
    json.key("channels").begin_array();
    for (const auto& [id, spec] : channels) {
      json.begin_object().member("id", id);
      write_format(json, *spec, is_binary_schema(spec->schema.encoding));
      json.end_object();
    }
    json.end_array();
  });
}

std::string unadvertise(ChannelId channel) {
  return operation("unadvertise", [&](JsonWriter& json) {
    json.key("channelIds").begin_array().value(channel).end_array();
  });
}

std::string status(StatusLevel level, std::string_view text, std::string_view id) {
  return operation("status", [&](JsonWriter& json) {
    json.member("level", static_cast<int>(level)).member("message", text);
    if (!id.empty()) json.member("id", id);
  });
}

std::string remove_status(std::string_view id) {
  return operation("removeStatus", [&](JsonWriter& json) {
    json.key("statusIds").begin_array().value(id).end_array();
  });
}

std::string drops_status(const Drops& drops) {
  uint64_t total = 0;
  for (const auto& [topic, count] : drops) total += count;
  const auto worst = std::ranges::max_element(drops, {}, &Drops::value_type::second);
  return operation("status", [&](JsonWriter& json) {
    json.member("level", static_cast<int>(StatusLevel::warning)).member("id", "tailrace.drops");
    json.member("message",
                concat("The connection is too slow: dropped ", count_of(total, "message"),
                       drops.size() > 1 ? ", most on " : " on ", worst->first));
    write_map(json, "tailrace.drops", drops);
  });
}

std::string describe_stream(const mcap::ChannelSpec& spec, const mcap::ChannelOwner& owner,
                            const RecordingInfo& recording) {
  mcap::KeyValues metadata = spec.metadata;
  mcap::write_tag({owner.recording, owner.stream.writer, owner.stream.channel, spec.role,
                   /*copy=*/false, spec.carry},
                  metadata);
  return operation("tailrace.stream", [&](JsonWriter& json) {
    write_format(json.member("id", spec.number), spec, /*is_base64=*/true);
    write_map(json, "metadata", metadata);
    write_map(json.member("name", recording.name), "labels", recording.labels);
  });
}

std::string describe_metadata(const Metadata& metadata) {
  return operation("tailrace.metadata", [&](JsonWriter& json) {
    write_map(json.member("name", metadata.name), "values", metadata.values);
  });
}

Buffer encode_time(Time time) {
  Buffer out;
  FieldWriter{out}(Opcode::time, time);
  return out;
}

Buffer encode_attachment(const Attachment& attachment) {
  Buffer out;
  FieldWriter{out}(Opcode::attachment, attachment.name, attachment.media_type,
                   mcap::TrailingBytes{to_bytes(attachment.data)});
  return out;
}

Result<Attachment> decode_attachment(Bytes message) {
  uint8_t opcode = 0;
  Attachment attachment;
  mcap::TrailingBytes data;
  FieldReader read(message);
  read(opcode, attachment.name, attachment.media_type, data);
  if (!read.ok()) return damaged("an attachment is malformed");
  attachment.data = to_text(data);
  return attachment;
}

void encode_row_head(const mcap::Row& row, uint32_t stream, Buffer& out) {
  FieldWriter write(out);
  write(Opcode::row, stream, row.sequence, row.order, row.log_time, row.publish_time,
        row.copied_at.value_or(not_a_copy), row.key, static_cast<uint32_t>(row.timelines.size()),
        static_cast<uint32_t>(row.fields ? row.fields->size() : 0));
  for (const auto& [name, kind, time] : row.timelines) write(to_bytes(name), kind, time);
  if (row.fields != nullptr) {
    for (const std::string& field : *row.fields) write(field);
  }
}

void encode_row(const mcap::Row& row, uint32_t stream, Buffer& out) {
  encode_row_head(row, stream, out);
  out.append(row.payload);
}

Result<RowDecoder::Decoded> RowDecoder::decode(Bytes message) {
  Decoded decoded;
  mcap::Row& row = decoded.row;
  uint8_t opcode = 0;
  Time copied_at = 0;
  uint32_t timeline_count = 0;
  uint32_t field_count = 0;
  FieldReader read(message);
  read(opcode, decoded.stream, row.sequence, row.order, row.log_time, row.publish_time, copied_at,
       row.key, timeline_count, field_count);
  bool is_sound = timeline_count <= max_timelines && row.log_time >= 0 && row.publish_time >= 0;

  timelines_.clear();
  while (is_sound && read.ok() && timelines_.size() < timeline_count) {
    TimelineValue& timeline = timelines_.emplace_back();
    Bytes name;
    read(name, timeline.kind, timeline.time);
    timeline.name = to_text(name);
    is_sound = timeline.kind <= TimelineKind::timestamp && !is_built_in_timeline(timeline.name) &&
               std::ranges::count(timelines_, timeline.name, &TimelineValue::name) == 1;
  }
  fields_.clear();
  while (is_sound && read.ok() && fields_.size() < field_count) {
    read(fields_.emplace_back());
    is_sound = fields_.size() == 1 || fields_[fields_.size() - 2] < fields_.back();
  }
  mcap::TrailingBytes payload;
  read(payload);
  if (!is_sound || !read.ok()) return damaged("a row is malformed");

  row.timelines = timelines_;
  row.payload = payload;
  if (field_count > 0) row.fields = &fields_;
  if (copied_at >= 0) row.copied_at = copied_at;
  return decoded;
}

}  // namespace tailrace::live
