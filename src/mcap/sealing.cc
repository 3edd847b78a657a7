#include "mcap/sealing.h"

#include <pthread.h>

#include <algorithm>

#include "base/thread.h"
#include "mcap/codec.h"

namespace tailrace::mcap {
namespace {

/// A robot has other uses for its cores.
constexpr size_t max_workers = 4;
constexpr size_t max_queued_bytes = size_t{32} << 20;

void for_each_message(Bytes records, const auto& visit) {
  RecordCursor cursor(records);
  for (Record record; cursor.next(record);) {
    // As in Message: the channel's id, the sequence number, and then the log time.
    const std::byte* body = record.body.data();
    visit(load<uint16_t>(body), MessageIndex::Entry{load<uint64_t>(body + 6), record.offset});
  }
}

/// Returns whether the file took all of it.
bool write(ChunkDraft& chunk, FileEnd end) {
  chunk.file_crc = end.crc;
  for (Bytes rest : {chunk.head.bytes(), chunk.body.bytes(), chunk.tail.bytes()}) {
    while (!rest.empty()) {
      const Result<size_t> count = end.file->write_some(rest);
      if (!count.ok()) return false;  // The queue's owner tries again, and meets the error.
      chunk.file_crc = crc32(rest.first(*count), chunk.file_crc);
      chunk.written += *count;
      rest = rest.subspan(*count);
    }
  }
  return true;
}

}  // namespace

void Sealer::index_messages(ChunkDraft& chunk) {
  chunk.counts.clear();
  uint64_t first = UINT64_MAX;
  uint64_t last = 0;
  for_each_message(chunk.body.bytes(), [&](uint16_t channel, MessageIndex::Entry entry) {
    if (channel >= by_channel_.size()) by_channel_.resize(channel + 1);
    if (by_channel_[channel]++ == 0) chunk.counts.emplace_back(channel, 0);
    first = std::min(first, entry.log_time);
    last = std::max(last, entry.log_time);
  });
  chunk.index.message_start_time = first;
  chunk.index.message_end_time = last;

  // From here on, by_channel_ says where each channel's next entry goes.
  chunk.tail.clear();
  for (auto& [channel, count] : chunk.counts) {
    count = by_channel_[channel];
    const size_t size = count * sizeof(MessageIndex::Entry);
    chunk.index.message_index_offsets[channel] = chunk.tail.size();
    chunk.tail.put(MessageIndex::opcode);
    chunk.tail.put(uint64_t{MessageIndex::empty_size - record_prefix_size + size});
    chunk.tail.put(channel);
    chunk.tail.put(static_cast<uint32_t>(size));
    by_channel_[channel] = chunk.tail.size();
    chunk.tail.extend(size);
  }
  std::byte* const tail = chunk.tail.data();
  for_each_message(chunk.body.bytes(), [&](uint16_t channel, MessageIndex::Entry entry) {
    std::memcpy(tail + by_channel_[channel], &entry, sizeof entry);
    by_channel_[channel] += sizeof entry;
  });
  for (const auto& [channel, count] : chunk.counts) by_channel_[channel] = 0;
}

void Sealer::seal(ChunkDraft& chunk) {
  ChunkIndex& index = chunk.index = {.uncompressed_size = chunk.body.size()};
  const uint32_t crc = crc32(chunk.body.bytes());
  index_messages(chunk);
  if (compressor_.compress_in_place(chunk.body).ok()) index.compression = name_of(compression_);
  if (index.uncompressed_size > largest_kept_buffer) compressor_ = Compressor(compression_);
  index.compressed_size = chunk.body.size();

  // A record with no body ends with that body's length, and starts with its own.
  Buffer& head = chunk.head;
  head.clear();
  serialize(Chunk{index.message_start_time, index.message_end_time, index.uncompressed_size, crc,
                  index.compression},
            head);
  index.chunk_length = head.size() + index.compressed_size;
  const uint64_t length = index.chunk_length - record_prefix_size;
  std::memcpy(head.data() + sizeof(Opcode), &length, sizeof length);
  head.truncate(head.size() - sizeof(uint64_t));
  head.put(index.compressed_size);

  index.message_index_length = chunk.tail.size();
  for (auto& [channel, offset] : index.message_index_offsets) offset += index.chunk_length;
}

SealingQueue::SealingQueue(Compression compression)
    : compression_(compression), most_workers_(std::min(usable_cores(), max_workers)) {}

SealingQueue::~SealingQueue() {
  {
    const std::scoped_lock lock(mutex_);
    stopping_ = true;
  }
  has_work_.notify_all();
  for (std::thread& worker : workers_) worker.join();
}

bool SealingQueue::is_full() const {
  // One more than the workers, so that none waits while the caller writes the oldest.
  return size_ > most_workers_ + 1 || bytes_ > max_queued_bytes;
}

bool SealingQueue::hire() {
  std::unique_lock lock(mutex_);
  const bool all_are_busy = unfinished_ >= workers_.size();
  lock.unlock();
  if (all_are_busy && workers_.size() < most_workers_) {
    Result<std::thread> started = start_thread("tailrace-chunks", [this] { work(); });
    if (started.ok()) workers_.push_back(*std::move(started));
  }
  return !workers_.empty();
}

void SealingQueue::write_to(FileEnd end) {
  const std::scoped_lock lock(mutex_);
  end_ = end;
}

bool SealingQueue::is_writing() {
  const std::scoped_lock lock(mutex_);
  return !jobs_.empty() && (end_.file != nullptr || std::ranges::any_of(jobs_, &Job::was_tried));
}

void SealingQueue::push(ChunkDraft chunk, bool in_background) {
  ++size_;
  bytes_ += chunk.body.size();
  chunk.written = 0;
  const bool is_handed_over = in_background && most_workers_ > 1 && hire();
  if (!is_handed_over) own_.seal(chunk);
  {
    const std::scoped_lock lock(mutex_);
    jobs_.push_back({std::move(chunk), is_handed_over ? Job::State::waiting : Job::State::sealed});
    if (!is_handed_over) {
      end_.file = nullptr;
      return;
    }
    ++unfinished_;
  }
  has_work_.notify_one();
}

bool SealingQueue::oldest_is_done() const {
  const Job::State state = jobs_.front().state;
  return state == Job::State::written || (state == Job::State::sealed && end_.file == nullptr);
}

bool SealingQueue::has_done() {
  const std::scoped_lock lock(mutex_);
  return !jobs_.empty() && oldest_is_done();
}

ChunkDraft SealingQueue::pop() {
  std::unique_lock lock(mutex_);
  has_done_.wait(lock, [this] { return oldest_is_done(); });
  ChunkDraft chunk = std::move(jobs_.front().chunk);
  jobs_.pop_front();
  --size_;
  bytes_ -= chunk.index.uncompressed_size;
  return chunk;
}

void SealingQueue::work() {
  // A control loop that flushes may have started this thread, which must not compete with it.
  const sched_param ordinary{};
  pthread_setschedparam(pthread_self(), SCHED_OTHER, &ordinary);
  Sealer sealer(compression_);
  std::unique_lock lock(mutex_);
  while (!stopping_) {
    const auto next = std::ranges::find(jobs_, Job::State::waiting, &Job::state);
    if (next == jobs_.end()) {
      has_work_.wait(lock);
      continue;
    }
    Job& job = *next;
    job.state = Job::State::sealing;
    lock.unlock();
    sealer.seal(job.chunk);
    lock.lock();
    job.state = Job::State::sealed;
    write_sealed(lock);
    --unfinished_;
    has_done_.notify_one();
  }
}

void SealingQueue::write_sealed(std::unique_lock<std::mutex>& lock) {
  while (end_.file != nullptr) {
    const auto next = std::ranges::find_if(
        jobs_, [](const Job& job) { return job.state != Job::State::written; });
    if (next == jobs_.end() || next->state != Job::State::sealed) return;
    Job& job = *next;
    job.state = Job::State::writing;
    const FileEnd end = end_;
    lock.unlock();
    const bool is_whole = write(job.chunk, end);
    lock.lock();
    job.state = Job::State::written;
    end_.crc = job.chunk.file_crc;
    if (!is_whole) end_.file = nullptr;
    has_done_.notify_one();
  }
}

}  // namespace tailrace::mcap
