#include "log/recording_core.h"

#include <random>
#include <system_error>

#include "base/errors.h"

namespace tailrace::detail {
namespace {

constexpr size_t min_ring_bytes = 4096;
constexpr std::chrono::milliseconds min_flush_interval{1};
constexpr std::chrono::microseconds full_ring_pause{50};

uint64_t random_id() {
  std::random_device device;
  return std::uniform_int_distribution<uint64_t>()(device);
}

uint64_t next_serial() {
  static std::atomic<uint64_t> serial = 0;
  return ++serial;
}

RecordingInfo describe(std::string_view name, const RecordingOptions& options) {
  RecordingInfo info{options.id.empty() ? mcap::to_hex(random_id()) : valid_utf8(options.id),
                     valid_utf8(name)};
  for (const auto& [key, value] : options.labels) info.labels[valid_utf8(key)] = valid_utf8(value);
  return info;
}

timespec to_timespec(std::chrono::steady_clock::time_point point) {
  const Time nanos = std::chrono::nanoseconds(point.time_since_epoch()).count();
  return {nanos / nanos_per_second, nanos % nanos_per_second};
}

}  // namespace

RecordingCore::RecordingCore(std::string_view name, RecordingOptions options)
    : options_(std::move(options)),
      info_(describe(name, options_)),
      writer_id_(random_id()),
      serial_(next_serial()) {
  sem_init(&wake_, 0, 0);
}

RecordingCore::~RecordingCore() { sem_destroy(&wake_); }

Lane& RecordingCore::thread_lane() {
  if (Lane* lane = find_thread_lane(serial_)) [[likely]] {
    return *lane;
  }
  const auto lane = std::make_shared<Lane>(std::max(options_.ring_bytes, min_ring_bytes));
  registry_.add_lane(lane);
  add_thread_lane(serial_, lane);
  return *lane;
}

void RecordingCore::log(ChannelState& channel, Bytes payload, const LogOptions& options) {
  Lane& lane = thread_lane();
  Ring& ring = lane.ring;
  const Bytes stamps = std::as_bytes(std::span(lane.stamps));
  const Time now = wall_clock();
  const Time log_time = options.time_ns.value_or(now);
  const FrameHeader header{sizeof header + stamps.size() + payload.size(),
                           channel.spec.number,
                           static_cast<uint32_t>(lane.stamps.size()),
                           order_.next(now),
                           log_time,
                           options.publish_time_ns.value_or(log_time)};
  const Bytes header_bytes = std::as_bytes(std::span(&header, 1));

  const size_t comfortable = header.size + ring.capacity() / 2;
  const size_t room = ring.room(comfortable);
  if (room >= header.size) [[likely]] {
    for (const Bytes part : {header_bytes, stamps, payload}) ring.put(part);
  } else if (options_.when_full == WhenFull::wait) {
    for (const Bytes part : {header_bytes, stamps, payload}) put_in_pieces(ring, part);
  } else {
    dispatcher_.count_drop(channel);
  }
  ring.publish();
  if (room < comfortable) [[unlikely]] {
    wake_writer();
  }
}

void RecordingCore::put_in_pieces(Ring& ring, Bytes bytes) {
  while (has_sinks()) {
    const size_t count = std::min(bytes.size(), ring.room(bytes.size()));
    ring.put(bytes.first(count));
    bytes = bytes.subspan(count);
    if (bytes.empty()) return;
    ring.publish();
    wake_writer();
    std::this_thread::sleep_for(full_ring_pause);
  }
}

void RecordingCore::wake_writer() {
  // A wake-up that is missed costs no more than a flush interval.
  if (!wake_pending_.load(std::memory_order_relaxed) && !wake_pending_.exchange(true)) {
    sem_post(&wake_);
  }
}

void RecordingCore::serve_sinks(const std::stop_token& stop) {
  using Clock = std::chrono::steady_clock;
  const std::stop_callback interrupt(stop, [this] { sem_post(&wake_); });
  const auto interval = std::max(options_.flush_interval, min_flush_interval);
  for (auto next_flush = Clock::now() + interval; !stop.stop_requested();) {
    const timespec deadline = to_timespec(next_flush);
    sem_clockwait(&wake_, CLOCK_MONOTONIC, &deadline);
    wake_pending_ = false;
    if (const auto now = Clock::now(); now < next_flush) {
      dispatcher_.drain();
    } else {
      next_flush = now + interval;
      // The dispatcher keeps the error for the caller's next flush() or close().
      std::ignore = dispatcher_.flush();
    }
  }
}

Status RecordingCore::save(const std::string& path, const FileOptions& options) {
  if (options.chunk_bytes == 0 || options.chunk_bytes > mcap::max_record_size / 4) {
    return invalid_argument("chunk_bytes must be from 1 to ", mcap::max_record_size / 4);
  }
  const std::scoped_lock lock(lifecycle_mutex_);
  if (closed_) return invalid_argument("cannot save to ", path, ": the recording is closed");
  if (!writer_thread_.joinable()) {
    try {
      writer_thread_ = std::jthread([this](const std::stop_token& stop) { serve_sinks(stop); });
    } catch (const std::system_error& error) {
      return {StatusCode::io_error, concat("cannot start the writer's thread: ", error.what())};
    }
  }
  TR_ASSIGN(auto file, create_output(path, options.overwrite ? IfExists::replace : IfExists::fail));
  TR_ASSIGN(auto writer,
            mcap::ProfileWriter::open(std::move(file), {info_, writer_id_, random_id(),
                                                        options.compression, options.chunk_bytes}));
  dispatcher_.add_sink(std::make_unique<FileSink>(std::move(writer)));
  has_sinks_ = true;
  return {};
}

Status RecordingCore::close() {
  const std::scoped_lock lock(lifecycle_mutex_);
  closed_ = true;
  has_sinks_ = false;
  writer_thread_ = std::jthread();
  return dispatcher_.close();
}

}  // namespace tailrace::detail
