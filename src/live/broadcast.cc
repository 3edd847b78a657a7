#include "live/broadcast.h"

#include "base/errors.h"
#include "base/random_id.h"
#include "log/backlog.h"
#include "log/topic_filter.h"

namespace tailrace::live {
namespace {

/// A client that goes on asking for the wrong thing is no longer told.
constexpr size_t max_complaints = 100;

/// Clears and drops, which are about other topics, and are advertised once there is one.
bool is_reserved(const mcap::ChannelSpec& spec) {
  return spec.topic.starts_with(mcap::reserved_topic_prefix);
}

}  // namespace

Broadcast::Broadcast(const RecordingInfo& recording, uint64_t writer)
    : recording_(recording.id),
      writer_(writer),
      session_(to_hex(random_id())),
      recordings_{{recording.id, recording}} {}

// Channels.

void Broadcast::offer(const mcap::ChannelSpec& spec, bool is_keyed) {
  Channel& channel = catalog_.add(spec, is_keyed);
  if (is_reserved(spec) && !channel.is_advertised) return;
  for (auto& [peer, client] : clients_) {
    const bool was_subscribed = client.has_extension && client.channels.contains(&channel);
    if (was_subscribed && spec.number != 0) describe(client, spec);
  }
  advertise(channel);
}

void Broadcast::advertise(Channel& channel) {
  if (std::exchange(channel.is_advertised, true)) return;
  requests_changed_ = true;
  if (clients_.empty()) return;
  const PacketPtr notice =
      text_packet(live::advertise(std::array{std::pair(channel.id, channel.format)}));
  for (auto& [peer, client] : clients_) {
    if (client.has_extension) {
      extend(client, channel);
    } else {
      client.outbox().tell(notice);
    }
  }
}

Status Broadcast::unadvertise(std::string_view topic) {
  std::vector<std::string> topics;
  for (Channel& channel : catalog_.channels()) {
    topics.push_back(channel.format->topic);
    if (channel.format->topic != topic || !std::exchange(channel.is_advertised, false)) continue;
    requests_changed_ = true;
    // A client of the extension keeps a topic's past, as a file does.
    for (auto& [peer, client] : clients_) {
      if (client.has_extension) continue;
      if (client.channels.contains(&channel)) {
        client.outbox().finish(channel.id);
        unsubscribe(client, channel);
        std::erase_if(client.subscriptions, [&](auto& entry) { return entry.second == &channel; });
      }
      client.outbox().tell(text_packet(live::unadvertise(channel.id)));
    }
  }
  return std::ranges::count(topics, topic) > 0 ? Status() : unknown_name("topic", topic, topics);
}

// Subscriptions.

void Broadcast::subscribe(Client& client, Channel& channel, std::optional<uint32_t> id) {
  client.outbox().open(channel.id, channel.format->topic, id, channel.has_had_keyframe);
  client.channels.insert(&channel);
  channel.subscribers.push_back(&client);
  requests_changed_ = true;
}

void Broadcast::unsubscribe(Client& client, Channel& channel) {
  client.channels.erase(&channel);
  client.owed_replays.erase(&channel);
  std::erase(channel.subscribers, &client);
  requests_changed_ = true;
}

bool Broadcast::extend(Client& client, Channel& channel) {
  const mcap::ChannelSpec& format = *channel.format;
  if (!client.standing || client.channels.contains(&channel)) return false;
  if (!(is_reserved(format) ? channel.is_advertised
                            : detail::accepts(client.standing->content, format.topic))) {
    return false;
  }
  for (const mcap::ChannelSpec* stream : channel.streams) describe(client, *stream);
  subscribe(client, channel, std::nullopt);
  return true;
}

void Broadcast::describe(const Client& client, const mcap::ChannelSpec& stream) {
  const mcap::ChannelOwner owner = stream.owner_or(recording_, writer_);
  client.outbox().tell(text_packet(describe_stream(stream, owner, recordings_[owner.recording])));
}

// Requests.

void Broadcast::answer(Client& client, const Joined& request) {
  client.has_extension = request.has_extension;
  client.outbox().tell(
      text_packet(server_info(recordings_[recording_].name, session_, client.has_extension)));
  told_time_ = min_time;
  if (client.has_extension) return;
  std::vector<std::pair<ChannelId, const mcap::ChannelSpec*>> listed;
  for (const Channel& channel : catalog_.channels()) {
    if (channel.is_advertised) listed.emplace_back(channel.id, channel.format);
  }
  client.outbox().tell(text_packet(live::advertise(listed)));
}

void Broadcast::answer(Client& client, const Left& /*request*/) {
  while (!client.channels.empty()) unsubscribe(client, **client.channels.begin());
  requests_changed_ = true;
  clients_.erase(clients_.find(client.peer.get()));
}

void Broadcast::answer(Client& client, const Subscribe& request) {
  for (const auto& [id, channel_id] : request.entries) {
    Channel* const channel = catalog_.find(channel_id);
    if (channel == nullptr || !channel->is_advertised || client.has_extension) {
      complain(client, concat("no channel has the id ", channel_id));
    } else if (client.subscriptions.contains(id)) {
      complain(client, concat("the subscription id ", id, " is in use"));
    } else if (client.channels.contains(channel)) {
      complain(client, concat("the channel ", channel_id, " is subscribed to already"));
    } else if (client.subscriptions.size() == max_subscriptions) {
      complain(client, concat("a client may have ", max_subscriptions, " subscriptions"));
    } else {
      client.subscriptions[id] = channel;
      client.owed_replays.insert(channel);
      subscribe(client, *channel, id);
    }
  }
}

void Broadcast::answer(Client& client, const Unsubscribe& request) {
  for (const uint32_t id : request.ids) {
    // It may have crossed the channel's end.
    const auto subscription = client.subscriptions.extract(id);
    if (subscription.empty()) continue;
    client.outbox().discard(subscription.mapped()->id);
    unsubscribe(client, *subscription.mapped());
  }
}

void Broadcast::answer(Client& client, const SubscribeAll& request) {
  if (!client.has_extension || client.standing) {
    complain(client, "tailrace.subscribe comes once, from a client that offered the extension");
    return;
  }
  client.standing = request;
  client.is_owed_welcome = requests_changed_ = true;
  if (request.is_patient) client.outbox().be_patient();
  for (Channel& channel : catalog_.channels()) {
    if (extend(client, channel)) client.owed_replays.insert(&channel);
  }
}

void Broadcast::answer(Client& client, const Unsupported& request) {
  complain(client, concat("this server does not offer ", request.what));
}

void Broadcast::complain(Client& client, std::string_view text) {
  if (client.complaints++ >= max_complaints) return;
  client.outbox().tell(text_packet(status(StatusLevel::error, text)));
}

detail::Requests Broadcast::list_requests() {
  detail::Requests requests;
  for (const Channel& channel : catalog_.channels()) {
    // Only its next message tells that a topic is back.
    requests.topics[channel.format->topic] |=
        !channel.subscribers.empty() || !channel.is_advertised;
  }
  for (const auto& [peer, client] : clients_)
    requests.may_want_others |= client.standing.has_value();
  return requests;
}

std::optional<detail::Requests> Broadcast::hear(const std::vector<Inbox::Letter>& letters) {
  for (const Inbox::Letter& letter : letters) {
    Client& client = clients_[letter.from.get()];
    client.peer = letter.from;
    std::visit([&](const auto& request) { this->answer(client, request); }, letter.request);
  }
  if (!std::exchange(requests_changed_, false)) return std::nullopt;
  return list_requests();
}

void Broadcast::attend(const detail::Interlude& interlude) {
  if (!clients_.empty() && std::exchange(told_time_, interlude.clock) != interlude.clock) {
    const PacketPtr time = make_packet(encode_time(interlude.clock).bytes());
    for (auto& [peer, client] : clients_) client.outbox().tell_time(time);
  }
  const auto is_owed = [](const auto& entry) { return !entry.second.owed_replays.empty(); };
  if (std::ranges::any_of(clients_, is_owed)) replay(interlude);
  for (auto& [peer, client] : clients_) {
    client.owed_replays.clear();
    if (std::exchange(client.is_owed_welcome, false)) welcome(client, interlude.backlog);
  }
}

void Broadcast::replay(const detail::Interlude& interlude) {
  const auto give = [&](mcap::Row row) {
    Channel* const channel = catalog_.channel_of(*row.channel);
    if (channel == nullptr) return;
    row.copied_at = interlude.stamp;
    PacketPtr packet;
    for (const Client* client : channel->subscribers) {
      if (!client->owed_replays.contains(channel)) continue;
      if (!packet) packet = catalog_.pack(row, /*is_replayed=*/true);
      client->outbox().push(channel->id, packet);
    }
  };
  RowDecoder decoder;
  for (const auto& [key, clear] : clears_) {
    mcap::Row row = decoder.decode(clear.second->bytes)->row;
    row.channel = clear.first;
    give(row);
  }
  for (const detail::Kept* kept : interlude.backlog.messages.list(interlude.replays_last)) {
    give(kept->row);
  }
}

void Broadcast::welcome(const Client& client, const detail::Backlog& backlog) {
  Outbox& outbox = client.outbox();
  if (client.wants_documents()) {
    for (const auto& [name, metadata] : backlog.metadata) {
      if (name.starts_with(mcap::reserved_key_prefix)) continue;
      outbox.tell(text_packet(describe_metadata(metadata)));
    }
    for (const auto& [name, dated] : backlog.attachments) {
      outbox.tell(make_packet(encode_attachment(dated.attachment).bytes()));
    }
  }
  outbox.tell_after_replay(text_packet(ready_message));
}

// Content.

bool Broadcast::write(const mcap::Row& row) {
  Channel& channel = *catalog_.channel_of(*row.channel);
  advertise(channel);
  channel.has_had_keyframe |= row.channel->carry.video && row.key == mcap::keyframe_key;
  const bool is_clear = row.channel->role == mcap::Role::clears;
  if (channel.subscribers.empty() && !is_clear) return false;
  const PacketPtr packet = catalog_.pack(row, /*is_replayed=*/false);
  if (is_clear) clears_[packet->key ^ packet->stream] = {row.channel, packet};
  for (const Client* client : channel.subscribers) client->outbox().push(channel.id, packet);
  return !channel.subscribers.empty();
}

void Broadcast::write(const Attachment& attachment) {
  share([&] { return make_packet(encode_attachment(attachment).bytes()); });
}

void Broadcast::write(const Metadata& metadata) {
  const mcap::Metadata record{metadata.name, {metadata.values.begin(), metadata.values.end()}};
  if (const std::optional<RecordingInfo> relayed = mcap::read_recording_info(record)) {
    recordings_[relayed->id] = *relayed;
  } else {
    share([&] { return text_packet(describe_metadata(metadata)); });
  }
}

void Broadcast::share(const std::function<PacketPtr()>& make_document) {
  PacketPtr document;
  for (const auto& [peer, client] : clients_) {
    if (!client.wants_documents()) continue;
    if (!document) document = make_document();
    client.outbox().tell(document);
  }
}

void Broadcast::tell_all(std::string_view notice) {
  const PacketPtr packet = text_packet(notice);
  for (const auto& [peer, client] : clients_) client.outbox().tell(packet);
}

size_t Broadcast::count_viewers() const {
  return std::ranges::count_if(clients_, [](const auto& entry) {
    return entry.second.standing || !entry.second.channels.empty();
  });
}

}  // namespace tailrace::live
