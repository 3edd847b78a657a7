// An input is the WebSocket messages that one end of the Foxglove protocol hears.

#include "live/broadcast.h"
#include "live/client/conversation.h"
#include "live/frames.h"
#include "log/backlog.h"
#include "target.h"

namespace tailrace::fuzz {
namespace {
// NOLINTBEGIN(bugprone-throwing-static-initialization): the targets register themselves

/// A server with two channels, which logs to both after each request.
bool hear_client(Bytes input) {
  const std::array<mcap::ChannelSpec, 2> channels = {
      {{.number = 1, .topic = "/imu", .message_encoding = "json"},
       {.number = 2, .topic = "/camera/left", .message_encoding = "json"}}};
  live::Broadcast broadcast({"id", "rover"}, /*writer=*/1);
  for (const mcap::ChannelSpec& channel : channels) broadcast.offer(channel, /*is_keyed=*/false);
  std::atomic<uint64_t> dropped = 0;
  const auto peer = std::make_shared<live::Peer>(
      live::Outbox::Limits{.bytes = 1 << 20, .delay = std::chrono::hours(1)}, dropped);
  detail::Backlog backlog;
  uint64_t sequence = 0;
  const auto attend = [&](live::Request request) {
    broadcast.hear({{peer, std::move(request)}});
    broadcast.attend({.backlog = backlog});
    for (const mcap::ChannelSpec& channel : channels)
      broadcast.write({.channel = &channel, .sequence = ++sequence, .payload = to_bytes("{}")});
  };

  Parts parts(input);
  attend(live::Joined{.has_extension = parts.take() == "extension"});
  for (const Bytes message : parts.rest()) {
    if (auto request = live::parse_request(to_text(message)); request.ok())
      attend(*std::move(request));
  }
  std::vector<live::Outbox::Parcel> parcels;
  peer->outbox.take(SIZE_MAX, live::Clock::now(), /*is_closing=*/true, parcels);
  live::Frames frames;
  frames.add(parcels);
  attend(live::Left{});
  return frames.rows() > 0;
}

struct Reader final : live::Receiver {
  Status on_channel(const mcap::ChannelSpec& spec, const RecordingInfo& /*recording*/) override {
    require(spec.owner.has_value(), "a channel has an owner");
    return {};
  }
  Status on_row(const mcap::Row& row) override {
    touch(to_bytes(row.channel->topic));
    touch(row.payload);
    for (const TimelineValue& timeline : row.timelines) touch(to_bytes(timeline.name));
    ++rows;
    return {};
  }
  bool forget(const std::string& recording) override { return recording.size() % 2 == 0; }
  void on_news(const News& /*news*/) override {}

  size_t rows = 0;
};

/// A message that starts with a brace is text. An empty or a refused one ends the connection.
bool hear_server(Bytes input) {
  const live::ClientOptions options{.is_recording = true};
  Reader reader;
  live::Conversation conversation("ws://robot", options, reader);
  const Parts parts(input);
  for (const Bytes message : parts.rest()) {
    const Status status = to_text(message).starts_with('{')
                              ? conversation.hear_text(to_text(message)).status()
                              : conversation.hear_binary(message);
    if (conversation.wants_to_retry()) conversation.retry();
    if (!status.ok() || message.empty()) conversation.begin_connection();
  }
  return reader.rows > 0;
}

const Target from_client("from_client", hear_client);
const Target from_server("from_server", hear_server);

// NOLINTEND(bugprone-throwing-static-initialization)
}  // namespace
}  // namespace tailrace::fuzz
