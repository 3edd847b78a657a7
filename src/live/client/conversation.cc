#include "live/client/conversation.h"

#include "base/base64.h"
#include "base/random_id.h"
#include "base/utf8.h"
#include "log/reserved_channels.h"
#include "log/topic_filter.h"

namespace tailrace::live {
namespace {

using News = Receiver::News;
using TextMap = std::map<std::string, std::string>;

/// For an advertisement that leaves it out.
std::string usual_schema_encoding(const std::string& encoding) {
  if (encoding == "json") return "jsonschema";
  if (encoding == "ros1") return "ros1msg";
  return encoding == "cdr" ? "ros2msg" : encoding;
}

/// An optional member may also be null.
std::string text_in(const Json& message, const char* name) {
  const auto member = message.find(name);
  return member == message.end() || member->is_null() ? "" : member->get<std::string>();
}

mcap::ChannelSpec read_format(const Json& channel, bool is_of_extension) {
  mcap::ChannelSpec spec{.topic = channel.at("topic"), .message_encoding = channel.at("encoding")};
  mcap::Schema schema{0, text_in(channel, "schemaName"), text_in(channel, "schemaEncoding"),
                      text_in(channel, "schema")};
  if (!is_of_extension) {
    if (schema.data.empty() && (schema.name.empty() || spec.message_encoding == "json"))
      return spec;
    if (schema.encoding.empty()) schema.encoding = usual_schema_encoding(spec.message_encoding);
  }
  // What is no base64 stays as it is, for the decoder to complain of.
  if (Buffer data;
      (is_of_extension || is_binary_schema(schema.encoding)) && decode_base64(schema.data, &data)) {
    schema.data = to_text(data.bytes());
  }
  spec.schema = std::move(schema);
  return spec;
}

/// Empty for no channel.
std::string subscribe_to(const std::vector<uint32_t>& channels) {
  if (channels.empty()) return {};
  Json subscriptions = Json::array();
  for (const uint32_t id : channels) subscriptions.push_back({{"id", id}, {"channelId", id}});
  return Json{{"op", "subscribe"}, {"subscriptions", subscriptions}}.dump();
}

}  // namespace

Conversation::Conversation(std::string server, const ClientOptions& options, Receiver& receiver)
    : options_(options), receiver_(receiver), writer_(random_id()), foreign_{std::move(server)} {}

// Channels.

Result<Conversation::Channel*> Conversation::add(mcap::ChannelSpec spec,
                                                 const RecordingInfo& recording) {
  spec.number = static_cast<uint32_t>(channels_.size() + 1);
  if (!spec.owner) spec.owner = {recording.id, {writer_, spec.number}};
  Channel& channel = channels_.emplace_back(Channel{std::move(spec), recording});
  TR_TRY(receiver_.on_channel(channel.spec, channel.recording));
  return &channel;
}

Result<Conversation::Channel*> Conversation::adopt(mcap::ChannelSpec spec,
                                                   const RecordingInfo& recording) {
  Channel*& channel = adopted_[{recording.id, spec.topic, spec.message_encoding, spec.schema.name,
                                spec.schema.encoding, spec.schema.data}];
  if (channel == nullptr) {
    TR_ASSIGN(channel, add(std::move(spec), recording));
  }
  return channel;
}

Result<std::string> Conversation::hear_advertise(const Json& message) {
  std::vector<uint32_t> wanted;
  for (const Json& advertised : read_list(message, "channels")) {
    const uint32_t id = read_id(advertised.at("id"));
    mcap::ChannelSpec spec = read_format(advertised, /*is_of_extension=*/false);
    if (!detail::accepts(options_.content, spec.topic) ||
        !connection_.subscribed.insert(id).second) {
      continue;
    }
    if (!options_.latch.empty() && detail::accepts({options_.latch}, spec.topic))
      spec.carry.latch = 1;
    TR_ASSIGN(Channel* const channel, adopt(std::move(spec), foreign_));
    channel->contents.begin_subscription();
    connection_.channels[id] = channel;
    wanted.push_back(id);
  }
  TR_TRY(become_ready());
  return subscribe_to(wanted);
}

// The Foxglove SDK advertises a channel a moment before it knows it, which a near client can
// outrun.
bool Conversation::will_retry_after(std::string_view complaint) {
  constexpr std::string_view start = "Unknown channel ID: ";
  constexpr int most_retries = 5;
  if (!complaint.starts_with(start)) return false;
  const std::optional<uint32_t> id = parse_integer<uint32_t>(complaint.substr(start.size()));
  if (!id || !connection_.subscribed.contains(*id) || connection_.refusals[*id]++ >= most_retries) {
    return false;
  }
  connection_.refused.push_back(*id);
  return true;
}

std::string Conversation::retry() { return subscribe_to(std::exchange(connection_.refused, {})); }

Status Conversation::hear_stream(const Json& message) {
  mcap::ChannelSpec spec = read_format(message, /*is_of_extension=*/true);
  spec.metadata = message.at("metadata").get<mcap::KeyValues>();
  const Result<std::optional<mcap::ChannelTag>> read = mcap::read_tag(spec.metadata);
  const std::optional<mcap::ChannelTag> tag = read.ok() ? *read : std::nullopt;
  if (!tag || tag->role == mcap::Role::runs || tag->number == 0 || tag->recording.empty()) {
    return damaged("the stream ", printable(spec.topic), " has no sound tag");
  }
  mcap::erase_reserved_keys(spec.metadata);
  spec.role = tag->role;
  spec.carry = tag->carry;
  spec.owner = {tag->recording, {tag->writer, tag->number}};
  const RecordingInfo recording{tag->recording, message.at("name"),
                                message.at("labels").get<TextMap>()};
  const uint32_t id = read_id(message.at("id"));
  Channel*& channel = by_owner_[{tag->writer, tag->number}];
  if (channel == nullptr) {
    TR_ASSIGN(channel, add(std::move(spec), recording));
  }
  connection_.channels[id] = last_by_topic_[channel->spec.topic] = channel;
  connection_.recordings.insert(recording.id);
  recordings_.insert(recording.id);
  return {};
}

// Other text.

std::string Conversation::hear_server_info(const Json& message) {
  foreign_.name = text_in(message, "name");
  const auto metadata = message.find("metadata");
  connection_.has_extension =
      metadata != message.end() && metadata->is_object() &&
      text_in(*metadata, std::string(extension_key).c_str()) == extension_version;
  if (!connection_.has_extension) return {};
  const Json request = {{"op", "tailrace.subscribe"},
                        {"topics", options_.content.topics},
                        {"exclude", options_.content.exclude},
                        {"patient", options_.is_recording},
                        {"documents", options_.is_recording}};
  return request.dump(-1, ' ', false, Json::error_handler_t::replace);
}

Status Conversation::hear_status(const Json& message) {
  const std::string text = printable(text_in(message, "message").substr(0, 500));
  if (will_retry_after(text)) return {};
  const auto drops = message.find("tailrace.drops");
  if (drops == message.end() || !connection_.has_extension) {
    if (message.value("level", 0.0) > 0) receiver_.on_news({News::Kind::notice, valid_utf8(text)});
    return {};
  }
  const ChannelOptions format = detail::drops_options();
  uint64_t total = 0;
  for (const auto& [topic, number] : drops->get_ref<const Json::object_t&>()) {
    const uint64_t count = read_count(number);
    total += count;
    const auto concerned = last_by_topic_.find(topic);
    if (concerned == last_by_topic_.end()) continue;
    TR_ASSIGN(Channel* const channel,
              adopt({.topic = std::string(mcap::drops_topic),
                     .message_encoding = format.encoding,
                     .schema = {0, format.schema.name, format.schema.encoding, format.schema.data}},
                    concerned->second->recording));
    TR_TRY(pass_on(*channel, last_time_, to_bytes(detail::drops_message(topic, count))));
  }
  receiver_.on_news({News::Kind::dropped, "the connection is too slow for them", total});
  return {};
}

Status Conversation::become_ready() {
  if (std::exchange(connection_.is_ready, true)) return {};
  for (const std::string& id : std::exchange(recordings_, connection_.recordings)) {
    if (recordings_.contains(id) || !receiver_.forget(id)) continue;
    std::erase_if(by_owner_, [&](const auto& entry) { return entry.second->recording.id == id; });
  }
  return receiver_.on_ready();
}

bool Conversation::is_new_document(std::string name, Bytes content) {
  const uint32_t crc = crc32(content);
  const auto [entry, is_first] = documents_.try_emplace(std::move(name), crc);
  // Only one that is replayed can be a repeat.
  return std::exchange(entry->second, crc) != crc || is_first || connection_.is_ready;
}

Result<std::string> Conversation::hear(const std::string& op, const Json& message) {
  if (op == "serverInfo") return hear_server_info(message);
  if (op == "status") TR_TRY(hear_status(message));
  if (!connection_.has_extension) {
    if (op == "advertise") return hear_advertise(message);
    if (op != "unadvertise") return std::string();
    for (const Json& id : read_list(message, "channelIds"))
      connection_.subscribed.erase(read_id(id));
  } else if (op == "tailrace.stream") {
    TR_TRY(hear_stream(message));
  } else if (op == "tailrace.ready") {
    TR_TRY(become_ready());
  } else if (op == "tailrace.metadata") {
    Metadata metadata{message.at("name"), message.at("values").get<TextMap>()};
    if (is_new_document("metadata " + metadata.name, to_bytes(message.dump()))) {
      TR_TRY(receiver_.on_metadata(std::move(metadata)));
    }
  }
  return std::string();
}

Result<std::string> Conversation::hear_text(std::string_view text) {
  return read_operation(text, std::bind_front(&Conversation::hear, this));
}

// Binary messages.

Status Conversation::pass_on(Channel& channel, Time time, Bytes payload) {
  // The last to come stays the newest when the server's clock steps back.
  channel.last_order = std::max(channel.last_order, time);
  return receiver_.on_row({.channel = &channel.spec,
                           .sequence = channel.next_sequence++,
                           .order = channel.last_order,
                           .log_time = time,
                           .publish_time = time,
                           .payload = payload});
}

Status Conversation::hear_message(Bytes message) {
  constexpr size_t header_size = sizeof(Opcode) + sizeof(uint32_t) + sizeof(uint64_t);
  if (message.size() < header_size) return damaged("a message is shorter than its header");
  const auto found = connection_.channels.find(load<uint32_t>(&message[1]));
  if (found == connection_.channels.end()) return damaged("a message is of no subscription");
  const auto time = static_cast<Time>(std::min<uint64_t>(load<uint64_t>(&message[5]), max_time));
  const Bytes payload = message.subspan(header_size);
  Channel& channel = *found->second;
  return channel.contents.insert(time, payload) ? pass_on(channel, time, payload) : Status();
}

Status Conversation::hear_row(Bytes message) {
  TR_ASSIGN(RowDecoder::Decoded decoded, decoder_.decode(message));
  const auto found = connection_.channels.find(decoded.stream);
  if (found == connection_.channels.end()) return damaged("a row is of no stream");
  Channel& channel = *found->second;
  mcap::Row& row = decoded.row;
  if (channel.spec.role == mcap::Role::temporal) last_time_ = row.copied_at.value_or(row.log_time);
  row.channel = &channel.spec;
  return channel.sequences.insert(row.sequence) ? receiver_.on_row(row) : Status();
}

Status Conversation::hear_binary(Bytes message) {
  if (message.empty()) return damaged("a binary message is empty");
  const auto opcode = static_cast<Opcode>(message[0]);
  if (!connection_.has_extension)
    return opcode == Opcode::message ? hear_message(message) : Status();
  if (opcode == Opcode::row) return hear_row(message);
  if (opcode != Opcode::attachment) return {};
  TR_ASSIGN(Attachment attachment, decode_attachment(message));
  if (!is_new_document("attachment " + attachment.name, message)) return {};
  return receiver_.on_attachment(std::move(attachment));
}

}  // namespace tailrace::live
