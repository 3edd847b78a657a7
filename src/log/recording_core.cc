#include "log/recording_core.h"

#include "base/errors.h"
#include "base/hold_up.h"
#include "base/random_id.h"
#include "base/utf8.h"
#include "log/checks.h"
#include "log/custom_sink.h"
#include "log/save.h"

namespace tailrace::detail {
namespace {

RecordingInfo describe(std::string_view name, const RecordingOptions& options) {
  RecordingInfo info{options.id.empty() ? to_hex(random_id()) : valid_utf8(options.id),
                     valid_utf8(name)};
  for (const auto& [key, value] : options.labels) info.labels[valid_utf8(key)] = valid_utf8(value);
  return info;
}

}  // namespace

RecordingCore::RecordingCore(std::string_view name, RecordingOptions options)
    : info_(describe(name, options)),
      writer_id_(random_id()),
      is_crash_safe_(options.crash_safe),
      errors_(std::move(options.on_error)),
      registry_(options.keep_last),
      writer_(dispatcher_, options.flush_interval),
      intake_(options, registry_, order_, clock_, errors_, writer_) {
  dispatcher_.set_drops_stream(
      **registry_.stream(intake_.drops_channel(), type_of<std::string>(), /*is_static=*/false));
}

Status RecordingCore::check_may_wait(std::string_view call) const {
  if (!birthplace_.is_this_process()) return inherited_recording_error();
  if (held_up_subscribers > 0)
    return invalid_argument("an immediate subscriber, and whoever has its lock, cannot call ",
                            call);
  if (!CallbackScope::is_active(errors_)) return {};
  return invalid_argument("a sink or on_error cannot call its own recording's ", call);
}

Result<std::unique_lock<std::mutex>> RecordingCore::hold_open(std::string_view call) {
  TR_TRY(check_may_wait(call));
  std::unique_lock lock(lifecycle_mutex_);
  if (closed_) return invalid_argument(call, ": the recording is closed");
  return lock;
}

Result<SinkId> RecordingCore::add(std::string_view call, const SinkOptions& content,
                                  const Opener& open, const std::shared_ptr<Journal>& journal) {
  TR_TRY(check(content));
  TR_ASSIGN(const auto lock, hold_open(call));
  TR_TRY(writer_.start());
  TR_ASSIGN(auto destination, open());
  const SinkId sink = dispatcher_.add(std::move(destination), content, journal);
  writer_.end_doze();
  return sink;
}

Result<SinkId> RecordingCore::save(const std::string& path, const FileOptions& options,
                                   const SinkOptions& content, const FileCreator& create) {
  std::shared_ptr<Journal> journal;
  const JournalFinder find_journal =
      [&](const std::filesystem::path& folder) -> Result<std::filesystem::path> {
    journal = registry_.journal();
    if (!journal) {
      TR_ASSIGN(journal, Journal::create(folder, info_, writer_id_));
    }
    return journal->path();
  };
  const auto open = [&] {
    return open_files(path, options, {info_, writer_id_}, create, errors_,
                      is_crash_safe_ ? find_journal : JournalFinder());
  };
  return add("save", content, open, journal);
}

Result<SinkId> RecordingCore::add_sink(std::shared_ptr<Sink> sink, const SinkOptions& content) {
  if (!sink) return invalid_argument("the sink is null");
  return add("add_sink", content, [&] {
    retire_user_code_at_exit();
    return wrap(std::move(sink), info_, writer_id_);
  });
}

Status RecordingCore::visit(std::string_view call, SinkId sink,
                            const std::function<void(Destination&)>& visit) {
  TR_ASSIGN(const auto lock, hold_open(call));
  return dispatcher_.visit(sink, visit);
}

Status RecordingCore::remove_sink(SinkId sink) {
  TR_ASSIGN(const auto lock, hold_open("remove_sink"));
  return dispatcher_.remove(sink);
}

Status RecordingCore::remove_if_there(SinkId sink) {
  if (!birthplace_.is_this_process()) return {};
  TR_TRY(check_may_wait("close"));
  const std::scoped_lock lock(lifecycle_mutex_);
  Status status = dispatcher_.remove(sink);
  return status.code() == StatusCode::not_found ? Status() : status;
}

Status RecordingCore::attach(Attachment attachment, Retain retain) {
  TR_TRY(check(attachment));
  TR_ASSIGN(const auto lock, hold_open("attach"));
  writer_.end_doze();
  return dispatcher_.attach(std::move(attachment), retain);
}

Status RecordingCore::add_metadata(Metadata metadata, Retain retain) {
  TR_TRY(check(metadata));
  TR_ASSIGN(const auto lock, hold_open("add_metadata"));
  writer_.end_doze();
  return dispatcher_.add_metadata(std::move(metadata), retain);
}

Status RecordingCore::flush() {
  TR_TRY(check_may_wait("flush"));
  dispatcher_.flush();
  return errors_.take_first();
}

Status RecordingCore::close() {
  // A forked child has nothing of its own to close.
  if (!birthplace_.is_this_process()) return {};
  TR_TRY(check_may_wait("close"));
  const std::scoped_lock lock(lifecycle_mutex_);
  if (!std::exchange(closed_, true)) {
    intake_.close();
    writer_.stop();
    dispatcher_.close();
    errors_.forget_callback();
    forget_open(*this);
  }
  return errors_.take_first();
}

void RecordingCore::retire_user_code() {
  const auto lock = hold_open("exit");
  if (!lock.ok()) return;
  dispatcher_.remove_custom_sinks();
  errors_.forget_callback();
}

}  // namespace tailrace::detail
