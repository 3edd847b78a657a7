#include "tailrace/recording.h"

#include "base/errors.h"
#include "log/checks.h"
#include "log/recording_core.h"

namespace tailrace {

Recording::Recording(std::string_view name, RecordingOptions options) {
  const Status wrong_option = detail::repair(options);
  if (options.on_error) detail::retire_user_code_at_exit();
  core_ = std::make_shared<detail::RecordingCore>(name, std::move(options));
  detail::remember_open(core_);
  core_->errors().check(wrong_option);
}

Recording::~Recording() {
  if (core_) std::ignore = close();
}

const std::string& Recording::id() const { return core_->info().id; }

Result<SinkId> Recording::save(const std::string& path, const FileOptions& options,
                               const SinkOptions& content) {
  return core_->save(path, options, content);
}

Result<SinkId> Recording::add_sink(std::shared_ptr<Sink> sink, const SinkOptions& content) {
  return core_->add_sink(std::move(sink), content);
}

Status Recording::remove_sink(SinkId sink) { return core_->remove_sink(sink); }

Result<Channel> Recording::channel(std::string_view topic, const ChannelOptions& options) {
  TR_ASSIGN(detail::Declaration* const declared, core_->intake().declare(topic, options));
  return channel_of(*declared);
}

Result<detail::Inlet*> Recording::find(std::string_view topic) {
  TR_ASSIGN(detail::Declaration* const found, core_->intake().find(topic));
  return found;
}

Channel Recording::channel_of(detail::Inlet& inlet) const {
  return detail::Access::channel({core_, &inlet});
}

bool Recording::has_sinks(std::string_view topic) {
  const Result<detail::Inlet*> inlet = find(topic);
  return inlet.ok() && (*inlet)->is_wanted();
}

LogStatus Recording::clear(std::string_view topic, const ClearOptions& options) {
  return LogStatus(core_->intake().clear(topic, options));
}

LogStatus Recording::set_time(std::string_view timeline, int64_t sequence) {
  return LogStatus(core_->intake().set_time(timeline, TimelineKind::sequence, sequence));
}

LogStatus Recording::set_time(std::string_view timeline, std::chrono::nanoseconds duration) {
  return LogStatus(core_->intake().set_time(timeline, TimelineKind::duration, duration.count()));
}

LogStatus Recording::set_time(std::string_view timeline,
                              std::chrono::sys_time<std::chrono::nanoseconds> time) {
  return LogStatus(
      core_->intake().set_time(timeline, TimelineKind::timestamp, time.time_since_epoch().count()));
}

LogStatus Recording::set_clock(std::optional<int64_t> time_ns) {
  return LogStatus(core_->intake().set_clock(time_ns));
}

void Recording::reset_time(std::string_view timeline) { core_->intake().reset_time(timeline); }

Status Recording::attach(Attachment attachment, Retain retain) {
  return core_->attach(std::move(attachment), retain);
}

Status Recording::add_metadata(Metadata metadata, Retain retain) {
  return core_->add_metadata(std::move(metadata), retain);
}

Status Recording::flush() { return core_->flush(); }

Status Recording::close() { return core_->close(); }

uint64_t Recording::dropped() const { return core_->errors().dropped(); }

void detail::Access::adapt_to_binding(Recording& recording, WaitHook hook) {
  core(recording).intake().adapt_to_binding(hook);
}

}  // namespace tailrace
