#include "log/custom_sink.h"

#include <unordered_map>

#include "log/callback_scope.h"

namespace tailrace::detail {
namespace {

class CustomSink final : public Destination {
 public:
  CustomSink(std::shared_ptr<Sink> sink, RecordingInfo recording, uint64_t writer)
      : sink_(std::move(sink)), recording_(std::move(recording)), writer_(writer) {}

  Status write(const mcap::Row& row) override {
    Message message{.channel = &describe(*row.channel),
                    .sequence = row.sequence,
                    .time_ns = row.log_time,
                    .publish_time_ns = row.publish_time,
                    .timelines = row.timelines,
                    .data = row.payload,
                    .is_copy = row.copied_at.has_value(),
                    .order = row.order,
                    .key = row.key};
    if (row.fields != nullptr) message.fields = *row.fields;
    return call([&] { return sink_->write(message); });
  }
  Status write(const Attachment& attachment, Time /*log_time*/) override {
    return call([&] { return sink_->attach(attachment); });
  }
  Status write(const Metadata& metadata) override {
    return call([&] { return sink_->add_metadata(metadata); });
  }
  Status flush(Flush /*reason*/) override {
    return call([&] { return sink_->flush(); });
  }
  Status close() override {
    return call([&] { return sink_->close(); });
  }
  bool is_custom() const override { return true; }

 private:
  static Status call(const auto& member) { return without_throwing("a sink", member); }

  const ChannelInfo& describe(const mcap::ChannelSpec& spec) {
    const auto [entry, is_new] = channels_.try_emplace(spec.number);
    if (is_new) {
      entry->second = {spec.number,
                       spec.topic,
                       spec.message_encoding,
                       {spec.schema.name, spec.schema.encoding, spec.schema.data},
                       {spec.metadata.begin(), spec.metadata.end()},
                       spec.role == mcap::Role::static_rows,
                       spec.carry.latch,
                       spec.carry.video,
                       recording_,
                       writer_};
    }
    return entry->second;
  }

  const std::shared_ptr<Sink> sink_;
  const RecordingInfo recording_;
  const uint64_t writer_;
  std::unordered_map<uint32_t, ChannelInfo> channels_;
};

}  // namespace

std::unique_ptr<Destination> wrap(std::shared_ptr<Sink> sink, RecordingInfo recording,
                                  uint64_t writer) {
  return std::make_unique<CustomSink>(std::move(sink), std::move(recording), writer);
}

}  // namespace tailrace::detail
