#include "source/source_file.h"

#include <algorithm>

#include "base/errors.h"
#include "mcap/compression.h"
#include "source/formats.h"
#include "source/recorders.h"

namespace tailrace::source {
namespace {

using State = FileStatus::State;

}  // namespace

Result<std::unique_ptr<SourceFile>> SourceFile::open(FileReader::Setup setup, bool is_followed) {
  auto file = std::make_unique<SourceFile>();
  const std::string& path = file->path_ = setup.path;
  file->facts_ = FileFacts::of(path).value_or(FileFacts());
  file->last_rows_at_ = file->facts_.modified;
  if (setup.file) {
    file->is_copy_ = true;
  } else if (!is_pipe(path)) {
    TR_ASSIGN(const auto pooled, PooledFile::open(path));
    file->pooled_ = pooled;
    setup.file = pooled;
  } else if (is_followed) {
    TR_ASSIGN(file->pipe_, SpooledPipe::open(path));
    setup.file = file->pipe_->file();
    file->has_writer_ = true;
    file->last_rows_at_ = wall_clock();
  } else {
    TR_ASSIGN(setup.file, spool([&](OutputFile& out) { return copy_stream(path, out); }));
    file->is_copy_ = true;
  }
  file->setup_ = std::move(setup);
  TR_TRY(file->open_reader_if_possible(file->is_copy_ || !is_followed));
  return file;
}

// It cannot be read at an offset, so it is copied to disk first.
Status SourceFile::unpack_if_compressed() {
  if (!begins_with(*setup_.file, mcap::zstd_magic)) return {};
  is_copy_ = true;
  const auto unpack = [this](OutputFile& out) {
    const Result<mcap::Ending> ending = mcap::decompress_file(*setup_.file, out);
    is_cut_ = ending.ok() && *ending == mcap::Ending::cut;
    Status status = ending.status();
    if (status.code() != StatusCode::damaged) return status;
    setup_.context.problems->report(
        {Problem::Kind::damaged_bytes, path_, "skipped the rest of the file: " + status.message()});
    return Status();
  };
  TR_ASSIGN(setup_.file, spool(unpack));
  TR_ASSIGN(const uint64_t size, setup_.file->size());
  if (is_cut_ && size == 0) return damaged("its zstd data is cut short, within the first block");
  return {};
}

Status SourceFile::open_reader_if_possible(bool is_whole) {
  if (pipe_ && !is_whole && begins_with(*setup_.file, mcap::zstd_magic)) return {};
  TR_TRY(unpack_if_compressed());
  TR_ASSIGN(reader_, open_reader(setup_, is_whole || is_copy_));
  return {};
}

void SourceFile::rename(std::string path) {
  path_ = std::move(path);
  if (const auto pooled = pooled_.lock()) pooled->note_renamed(path_);
}

FileStatus SourceFile::status() const {
  FileStatus status = reader_ ? reader_->status() : FileStatus();
  status.path = path_;
  if (is_given_up_) status.state = State::failed;
  status.has_writer = may_grow() && (status.bytes == 0 || has_writer_.value_or(true));
  status.last_rows_at = last_rows_at_;
  return status;
}

bool SourceFile::may_grow() const {
  if (is_given_up_ || is_copy_ || journal_.was_read()) return false;
  const State state = reader_ ? reader_->status().state : State::unfinished;
  return state == State::unfinished && !(pipe_ && pipe_->has_ended());
}

uint32_t SourceFile::sample() const {
  // A writer may still patch what lies just after its last whole record, or in its header.
  const FileStatus& read = reader_->status();
  const uint64_t count =
      std::min<uint64_t>(read.bytes_read, read.state == State::finished ? 128 << 10 : 64);
  const Result<Buffer> tail = setup_.file->read(read.bytes_read - count, count);
  return tail.ok() ? crc32(tail->bytes()) : 0;
}

std::optional<std::string> SourceFile::find_rewriting() const {
  if (pipe_ || is_given_up_) return std::nullopt;
  if (is_copy_) {
    const std::optional<FileFacts> now = FileFacts::of(path_);
    return now && now->is_same_file(facts_) && now->size != facts_.size
               ? std::optional("the file was rewritten")
               : std::nullopt;
  }
  const Result<uint64_t> size = setup_.file->size();
  if (!reader_ || !size.ok()) return std::nullopt;
  if (*size < reader_->status().bytes_read)
    return concat("the file shrank to ", count_of(*size, "byte"));
  if (reader_->only_appends() && sample() != sample_) return "the file was rewritten";
  if (may_be_repaired()) return "the file was rewritten";
  return std::nullopt;
}

// What was made of a damaged chunk is cached, and mending the chunk changes no end of its file.
bool SourceFile::may_be_repaired() const {
  if (!facts_when_finished_) return false;
  const std::optional<FileFacts> now = FileFacts::of(path_);
  if (!now || !now->is_same_file(facts_) || now->size != facts_when_finished_->size ||
      now->modified == facts_when_finished_->modified) {
    return false;
  }
  return setup_.context.problems->has(Problem::Kind::damaged_bytes, setup_.path);
}

Status SourceFile::poll(const FileReader::Emit& emit, const Pass& pass) {
  if (is_given_up_) return {};
  Status status = pipe_ ? pipe_->pump() : Status();
  const bool has_ended = pipe_ && pipe_->has_ended();
  if (status.ok() && !reader_)
    status = open_reader_if_possible(!pass.following || (has_ended && *setup_.file->size() > 0));
  if (!status.ok()) give_up();
  if (!reader_ || is_given_up_) return status;

  Pass own_pass = pass;
  own_pass.has_ended = is_copy_ || has_ended;
  own_pass.is_cut = is_cut_;
  return read_news(emit, own_pass);
}

Status SourceFile::read_news(const FileReader::Emit& emit, const Pass& pass) {
  const bool is_first = !has_been_read();
  const uint64_t bytes_before = reader_->status().bytes;
  // What a file holds when it is first read may be of any age.
  const bool is_fresh = pipe_ || !is_first;
  const auto has_rows = [](const auto& update) { return !update.second.chunks.empty(); };
  Status status = reader_->poll(
      [&](Updates updates) {
        if (is_fresh && std::ranges::any_of(updates, has_rows)) last_rows_at_ = wall_clock();
        emit(std::move(updates));
      },
      pass);
  const bool has_grown = !is_first && reader_->status().bytes > bytes_before;
  if (status.ok() && !has_grown) status = finish_if_abandoned(emit, pass);
  if (is_cut_ && is_first) report_cut();
  if (pass.following) remember_state(has_grown);
  return status;
}

void SourceFile::remember_state(bool has_grown) {
  if (!pipe_) sample_ = sample();
  const bool is_finished = !pipe_ && reader_->status().state == State::finished;
  facts_when_finished_ = is_finished ? FileFacts::of(path_) : std::nullopt;
  // Growth tells of a writer where no notification does.
  if (has_grown) has_writer_ = true;
  if (!has_writer_ && may_grow()) has_writer_ = has_writer(path_);
}

void SourceFile::report_cut() {
  // Content that lacks its own end marker tells of the cut as it would without compression.
  if (reader_->status().state == State::unfinished) return;
  setup_.context.problems->report({Problem::Kind::damaged_bytes, path_,
                                   "skipped the rest of the file: its zstd data is cut short"});
}

Status SourceFile::finish_if_abandoned(const FileReader::Emit& emit, const Pass& pass) {
  const auto may_lack_rows = [&] {
    return reader_->status().state != State::finished && !pass.stop.stop_requested();
  };
  if (pipe_ || is_copy_ || !may_lack_rows()) return {};
  const Result<bool> is_ready = journal_.is_ready(setup_);
  // A follower looks again.
  if (!is_ready.ok() || !*is_ready) return pass.following ? Status() : is_ready.status();
  TR_ASSIGN(const uint64_t size, setup_.file->size());
  if (size > reader_->status().bytes) TR_TRY(reader_->poll(emit, pass));
  return may_lack_rows() ? journal_.read(setup_, emit, pass) : Status();
}

void SourceFile::forget(const FileReader::Emit& emit) {
  if (FileReader* remainder = journal_.reader()) remainder->forget(emit);
  if (reader_) reader_->forget(emit);
}

void SourceFile::start_over(std::shared_ptr<ChannelPool> pool, std::shared_ptr<Ledger> ledger) {
  setup_.pool = std::move(pool);
  setup_.ledger = std::move(ledger);
  reader_ = nullptr;
  journal_ = {};
}

}  // namespace tailrace::source
