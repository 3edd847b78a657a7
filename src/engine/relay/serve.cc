#include "engine/relay/serve.h"

#include <future>

#include "base/sleep.h"
#include "engine/relay/stage.h"
#include "engine/time_merge.h"
#include "source/follower.h"
#include "source/recorders.h"
#include "source/remote/news.h"

namespace tailrace::engine {
namespace {

using Mode = PlaybackOptions::Mode;

Result<Mode> choose_mode(const source::Sources& sources, Mode wanted) {
  if (wanted != Mode::automatic) return wanted;
  if (!sources.addresses().empty()) return Mode::live;
  TR_ASSIGN(const source::Locations found, source::locate(sources.paths(), source::Missing::fails));
  const auto is_live = [](const std::string& path) {
    return source::is_pipe(path) || source::has_writer(path);
  };
  return found.files.empty() || std::ranges::any_of(found.files, is_live) ? Mode::live
                                                                          : Mode::replay;
}

source::NewsDesk::Tell teller(const PlaybackOptions& options) {
  return [&options](const std::string& source, const std::string& what) {
    options.on_notice(concat(source, ": ", what));
  };
}

/// Passes on what another server sends.
class Repeater final : public live::Receiver {
 public:
  Repeater(Stage& stage, const live::Address& address)
      : stage_(stage), desk_(address.shown, stage.sources.context().problems) {}

  Status on_channel(const mcap::ChannelSpec& spec, const RecordingInfo& recording) override {
    streams_.push_back(stage_.relay.add(spec, recording));
    return {};
  }
  Status on_row(const mcap::Row& row) override {
    stage_.relay.pass(streams_[row.channel->number - 1], row);
    return {};
  }
  bool forget(const std::string& recording) override {
    stage_.relay.forget(recording);
    return true;
  }
  Status on_pause() override {
    stage_.relay.pause();
    return {};
  }
  void on_news(const News& news) override { desk_.report(news, teller(stage_.options)); }

 private:
  Stage& stage_;
  source::NewsDesk desk_;
  std::vector<RowRelay::StreamId> streams_;
};

Status repeat(Stage& stage, const std::string& source, std::stop_source& stop) {
  const Result<live::Address> address = live::Address::parse(source);
  Status status = address.status();
  if (address.ok()) {
    live::ClientOptions options = source::client_options(
        stage.sources.options().readers,
        stage.options.ends_with_sources ? live::Reconnect::unless_closed : live::Reconnect::always);
    options.content = stage.options.content;
    Repeater repeater(stage, *address);
    status = live::receive(*address, options, repeater, stop.get_token());
  }
  if (!status.ok()) stop.request_stop();
  return status;
}

/// Calls `on_caught_up` once what the files held at first has been read.
Status follow_files(Stage& stage, std::stop_source& stop,
                    const std::function<Status()>& on_caught_up) {
  source::SourceOptions only_files = stage.sources.options();
  only_files.paths = stage.sources.paths();
  Progress unseen;
  source::Sources files(only_files, stage.sources.context(), unseen);

  Status failure;
  const auto note = [&](Status status) {
    if (failure.ok()) failure = std::move(status);
    if (!failure.ok()) stop.request_stop();
  };
  const auto pass = [&](Bytes packed) -> Status {
    TR_ASSIGN(const ChunkFeed::Item item, stage.feed.unpack(packed));
    stage.feed.pass(item);
    return {};
  };
  const auto take = [&](const store::Update& update) {
    stage.feed.note(update);
    std::vector<store::ChunkPtr> chunks;
    for (const store::ChunkPtr& chunk : update.chunks) {
      if (stage.feed.offer(*chunk) || stage.server) chunks.push_back(chunk);
    }
    note(merge_by_time(std::move(chunks), std::bind_front(&ChunkFeed::pack, &stage.feed), pass));
  };
  const auto pause = [&] {
    if (!stage.server && failure.ok()) note(on_caught_up());
    stage.relay.pause();
  };
  const auto until = stage.options.ends_with_sources ? source::Until::end : source::Until::never;
  source::Follower follower(files, {until, /*keeps_chunks=*/false, take, pause,
                                    teller(stage.options), teller(stage.options)});
  note(follower.open());
  if (failure.ok()) note(follower.run(stop.get_token()));
  return failure;
}

Status serve_live(Stage& stage) {
  std::stop_source stop;
  const std::stop_callback forward(stage.options.stop, [&] { stop.request_stop(); });
  std::vector<std::future<Status>> repeaters;
  const auto open = [&]() -> Status {
    TR_TRY(stage.open(Mode::live));
    for (const std::string& address : stage.sources.addresses()) {
      repeaters.push_back(
          std::async(std::launch::async, repeat, std::ref(stage), address, std::ref(stop)));
    }
    return {};
  };
  Status status = stage.sources.paths().empty() ? open() : follow_files(stage, stop, open);
  for (std::future<Status>& repeater : repeaters) {
    if (Status outcome = repeater.get(); status.ok()) status = std::move(outcome);
  }
  return status;
}

}  // namespace

Status serve(source::Sources& sources, const PlaybackOptions& options) {
  TR_ASSIGN(const Mode mode, choose_mode(sources, options.mode));
  Stage stage(sources, options);
  Status status = mode == Mode::live ? serve_live(stage) : replay(stage);
  if (!status.ok() && status.code() != StatusCode::cancelled) return status;
  if (!options.ends_with_sources && !options.stop.stop_requested()) {
    options.on_notice("the replay has ended; what it retains is still served");
    while (!options.stop.stop_requested())
      sleep_unless_stopped(std::chrono::hours(24), options.stop);
  }
  TR_TRY(stage.relay.recording().close());
  if (const uint64_t dropped = stage.server ? stage.server->dropped() : 0) {
    options.on_notice(concat(count_of(dropped, "message"), " dropped for slow clients"));
  }
  return {};
}

}  // namespace tailrace::engine
