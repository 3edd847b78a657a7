#include "log/relay.h"

#include <bit>

#include "log/access.h"
#include "log/recording_core.h"
#include "log/save.h"

namespace tailrace::detail {
namespace {

Metadata metadata_of(const RecordingInfo& recording) {
  const mcap::Metadata record = mcap::to_metadata(recording, mcap::stable_hash(recording.id));
  return {record.name, {record.metadata.begin(), record.metadata.end()}};
}

}  // namespace

Relay::Relay(std::string_view name, RecordingOptions options)
    : recording_(name, std::move(options)), core_(Access::core(recording_)) {}

Status Relay::save(const std::string& path, const FileOptions& options,
                   const std::string& profile) {
  // With no id, the files name only the recordings that are passed on.
  const mcap::ProfileOptions files{
      .recording = {.name = core_.info().name}, .writer = core_.writer_id(), .profile = profile};
  const auto open = [&] { return open_files(path, options, files, create_output, core_.errors()); };
  return core_.add("save", {}, open).status();
}

const Stream& Relay::add(mcap::ChannelSpec spec, const RecordingInfo& recording, bool is_keyed) {
  if (std::exchange(recordings_[recording.id], recording) != recording) {
    std::ignore = core_.dispatcher_.add_metadata(metadata_of(recording), Retain::yes);  // Reported.
  }
  Topic& topic = core_.registry_.relayed_topic(recording.id, spec.topic);
  return core_.registry_.relayed_stream(core_.intake(), topic, std::move(spec), is_keyed);
}

void Relay::forget(const std::string& recording) {
  recordings_.erase(recording);
  core_.dispatcher_.edit_backlog([&](Backlog& backlog) {
    backlog.messages.forget(recording);
    backlog.metadata.erase(metadata_of({recording}).name);
  });
}

void Relay::set_time(Time time) {
  time_ = time;
  time_advanced_at_ = std::chrono::steady_clock::now();
  core_.clock_.set(std::max<Time>(time, 0));
}

// Each step back makes a viewer start over, so one channel's late or old stamps must not cause one.
void Relay::follow_time(Time time) {
  constexpr std::chrono::seconds longest_standstill{2};
  if (time >= time_ || std::chrono::steady_clock::now() - time_advanced_at_ > longest_standstill) {
    set_time(time);
  }
}

void Relay::deliver(const Arrival& arrival) {
  core_.dispatcher_.pass(arrival);
  core_.writer_.end_doze();
}

void Relay::pass(const Stream& stream, mcap::Row row, Time lifetime) {
  const bool is_temporal = stream.spec.role == mcap::Role::temporal;
  if (is_temporal || row.copied_at) follow_time(row.copied_at.value_or(row.log_time));
  row.channel = &stream.spec;
  if (row.fields != nullptr) row.fields = &core_.registry_.field_set(*row.fields);
  deliver({stream, row, lifetime, is_temporal});
}

void Relay::pass_clear(const Stream& stream, mcap::Row row, const std::string& topic,
                       bool recursive, bool is_static) {
  const Topic& cleared = core_.registry_.relayed_topic(stream.declaration.topic.recording, topic);
  const ClearTarget target{cleared.number, uint16_t{recursive}, uint16_t{is_static}};
  row.channel = &stream.spec;
  row.fields = nullptr;
  row.key = std::bit_cast<uint64_t>(target);
  deliver({stream, row});
}

void Relay::pause() { core_.dispatcher_.drain(); }

}  // namespace tailrace::detail
