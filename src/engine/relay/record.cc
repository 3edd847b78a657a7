#include "engine/relay/record.h"

#include <unistd.h>

#include "base/durable.h"
#include "engine/merge/bag_metadata.h"
#include "engine/relay/row_relay.h"
#include "log/checks.h"
#include "mcap/side_channel.h"
#include "source/remote/news.h"
#include "source/remote/storing.h"
#include "store/update.h"

namespace tailrace::engine {
namespace {

class Recorder final : public source::StoringReceiver {
 public:
  Recorder(const RecordOptions& options, const live::Address& address, source::Context context)
      : options_(options), context_(std::move(context)), desk_(address.shown, context_.problems) {}

  uint64_t messages() const { return messages_; }

  Status on_ready() override { return has_channels() ? begin() : Status(); }
  bool forget(const std::string& recording) override {
    if (relay_) relay_->forget(recording);
    return relay_ != nullptr;
  }

  void on_news(const News& news) override {
    desk_.report(news, [this](const std::string& address, const std::string& what) {
      options_.on_notice(concat(address, ": ", what));
    });
  }

  Status close() {
    if (!relay_) return {};
    TR_TRY(relay_->recording().close());
    return is_bag_ ? merging::update_bag_metadata(options_.folder) : Status();
  }

 private:
  Status open(const std::string& profile, const RecordingInfo& first) override {
    const std::string name = first.name.empty() ? "recording" : first.name;
    const auto tell = [this](const Status& error) { options_.on_notice(error.message()); };
    relay_ = std::make_unique<RowRelay>(name, RecordingOptions{.on_error = tell}, context_);
    TR_TRY(relay_->save(options_.folder + "/", options_.files, profile));
    is_bag_ = profile == mcap::ros2_profile;
    return options_.on_start();
  }
  Status store(const mcap::ChannelSpec& spec, const RecordingInfo& recording) override {
    RecordingInfo labelled = recording;
    store::take_in(labelled, {.labels = options_.labels});
    relay_->add(spec, labelled);
    return {};
  }
  Status store(const mcap::Row& row) override {
    ++messages_;
    relay_->pass(row.channel->number, row);
    return {};
  }
  Status store(Attachment attachment) override {
    return go_on_after(relay_->recording().attach(std::move(attachment)));
  }
  Status store(Metadata metadata) override {
    return go_on_after(relay_->recording().add_metadata(std::move(metadata)));
  }

  /// A failed write has been told, and is tried again.
  Status go_on_after(const Status& status) const {
    if (status.code() == StatusCode::invalid_argument) options_.on_notice(status.message());
    return {};
  }

  const RecordOptions& options_;
  const source::Context context_;
  source::NewsDesk desk_;
  std::unique_ptr<RowRelay> relay_;
  uint64_t messages_ = 0;
  bool is_bag_ = false;
};

/// Now, and not only when the server has been reached.
Status prepare_folder(const std::string& folder) {
  TR_TRY(create_folders(folder, SyncNames::yes));
  return ::access(folder.c_str(), W_OK) == 0 ? Status() : os_error("cannot write to", folder);
}

}  // namespace

Status record(const RecordOptions& options, RecordReport& report) {
  TR_ASSIGN(const live::Address address, live::Address::parse(options.address));
  TR_TRY(detail::check(options.files));
  TR_TRY(detail::check(options.content));
  TR_TRY(prepare_folder(options.folder));
  live::ClientOptions client = source::client_options(
      {.latch = options.latch},
      options.ends_with_server ? live::Reconnect::unless_closed : live::Reconnect::always);
  client.content = options.content;
  client.is_recording = true;

  const auto problems = std::make_shared<Problems>();
  Recorder recorder(options, address, {std::make_shared<store::Residency>(0), problems});
  const Status received = live::receive(address, client, recorder, options.stop);
  const Status closed = recorder.close();
  report = {recorder.messages(), problems->list()};
  return received.ok() ? closed : received;
}

}  // namespace tailrace::engine
