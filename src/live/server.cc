#include "base/errors.h"
#include "live/broadcast.h"
#include "live/server_state.h"
#include "log/checks.h"
#include "log/recording_core.h"

namespace tailrace {
namespace live {
namespace {

using namespace std::chrono_literals;

/// A server, as a sink of a recording.
class ServerSink final : public detail::Destination, public detail::Audience {
 public:
  ServerSink(detail::RecordingCore& recording, std::shared_ptr<ServerState> state)
      : state_(std::move(state)),
        inbox_([&recording] { recording.wake(); }),
        broadcast_(recording.info(), recording.writer_id()) {}

  Status listen(const ServeOptions& options, const Gate& gate) {
    TR_ASSIGN(listener_, Listener::start(options, gate, inbox_, state_->counts));
    state_->port = listener_->port();
    state_->url = "ws://" + gate.authority(state_->port);
    return {};
  }

  Broadcast& broadcast() { return broadcast_; }
  Audience* audience() override { return this; }

  void offer(const mcap::ChannelSpec& spec, bool is_keyed) override {
    broadcast_.offer(spec, is_keyed);
  }
  std::optional<detail::Requests> hear_requests() override {
    return broadcast_.hear(inbox_.take());
  }
  void attend(const detail::Interlude& interlude) override {
    broadcast_.attend(interlude);
    state_->counts.viewers = broadcast_.count_viewers();
    if (state_->counts.clients > 0) send();
  }

  Status write(const mcap::Row& row) override {
    // Within a long round too, so that the network works meanwhile.
    constexpr size_t worth_sending = size_t{64} << 10;
    if (broadcast_.write(row)) unsent_bytes_ += sizeof row + row.payload.size();
    if (unsent_bytes_ > worth_sending) send();
    return {};
  }
  Status write(const Attachment& attachment, Time /*log_time*/) override {
    broadcast_.write(attachment);
    return {};
  }
  Status write(const Metadata& metadata) override {
    broadcast_.write(metadata);
    return {};
  }
  Status flush(detail::Flush /*reason*/) override { return {}; }
  Status close() override {
    listener_->close();
    return {};
  }

 private:
  void send() {
    unsent_bytes_ = 0;
    listener_->send();
  }

  const std::shared_ptr<ServerState> state_;
  Inbox inbox_;
  Broadcast broadcast_;
  size_t unsent_bytes_ = 0;
  std::unique_ptr<Listener> listener_;  ///< Last, so that its thread ends first.
};

Status check(const ServeOptions& options) {
  if (options.max_clients == 0) return invalid_argument("max_clients must be at least 1");
  if (options.queue_bytes < 4096) return invalid_argument("queue_bytes must be at least 4096");
  for (const auto& [name, duration, least] : {std::tuple{"max_delay", options.max_delay, 10ms},
                                              {"timeout", options.timeout, 100ms},
                                              {"linger", options.linger, 0ms}}) {
    if (duration >= least && duration <= 24h) continue;
    return invalid_argument(name, " must be from ", least.count(), " ms to a day");
  }
  return {};
}

Result<Gate> gate_for(const ServeOptions& options) {
  Admission admission{options.host, options.token, options.no_token, options.allow_origins,
                      options.allow_hosts};
  // Desktop apps, Foxglove's and Lichtblick too, give the last. No page on the web can.
  admission.allow_origins.insert(
      admission.allow_origins.end(),
      {"https://app.foxglove.dev", "https://studio.foxglove.dev", "file://"});
  return Gate::create(std::move(admission));
}

Status change(const ServerState& server, std::string_view call,
              const std::function<Status(Broadcast&)>& apply) {
  Status closed = invalid_argument(call, ": the server is closed");
  const auto recording = server.recording.lock();
  if (!recording) return closed;
  Status outcome;
  const Status visited = recording->visit(call, server.sink, [&](detail::Destination& sink) {
    outcome = apply(dynamic_cast<ServerSink&>(sink).broadcast());
  });
  if (visited.ok()) return outcome;
  return visited.code() == StatusCode::not_found ? closed : visited;
}

Status tell(const ServerState& server, std::string_view call, std::string_view notice) {
  return change(server, call, [&](Broadcast& broadcast) {
    broadcast.tell_all(notice);
    return Status();
  });
}

}  // namespace
}  // namespace live

Result<Server> Recording::serve(const ServeOptions& options, const SinkOptions& content) {
  TR_TRY(live::check(options));
  TR_ASSIGN(const live::Gate gate, live::gate_for(options));
  const auto state = std::make_shared<live::ServerState>();
  state->recording = core_;
  const auto open = [&]() -> Result<std::unique_ptr<detail::Destination>> {
    auto sink = std::make_unique<live::ServerSink>(*core_, state);
    TR_TRY(sink->listen(options, gate));
    return sink;
  };
  TR_ASSIGN(state->sink, core_->add("serve", content, open));
  return Server(state);
}

uint16_t Server::port() const { return state_->port; }
const std::string& Server::url() const { return state_->url; }
size_t Server::clients() const { return state_->counts.clients; }
uint64_t Server::dropped() const { return state_->counts.dropped; }

Status Server::send_status(StatusLevel level, std::string_view text, std::string_view id) const {
  return live::tell(*state_, "send_status", live::status(level, text, id));
}

Status Server::remove_status(std::string_view id) const {
  TR_TRY(detail::check_name("status's id", id));
  return live::tell(*state_, "remove_status", live::remove_status(id));
}

Status Server::unadvertise(std::string_view topic) const {
  return live::change(*state_, "unadvertise",
                      [&](live::Broadcast& broadcast) { return broadcast.unadvertise(topic); });
}

Status Server::close() const {
  const auto recording = state_->recording.lock();
  return recording ? recording->remove_if_there(state_->sink) : Status();
}

}  // namespace tailrace
