#include "source/rrd/rrd_file.h"

#include <algorithm>
#include <array>
#include <list>
#include <unordered_set>

#include "source/rrd/batch.h"
#include "source/rrd/chunker.h"
#include "source/rrd/components.h"
#include "source/rrd/scanner.h"

namespace tailrace::source::rrd {
namespace {

using State = FileStatus::State;

/// Of rows in memory. Whoever prints an update loads all of it.
constexpr size_t update_bytes = size_t{8} << 20;

struct Stream {
  std::shared_ptr<const EntityChannel> channel;
  Chunker chunker;
};

struct Recording {
  std::string id;
  std::map<std::string, std::list<Stream>> entities;
  std::unordered_set<size_t> seen_chunks;  ///< Hashes of their ids.
};

class RrdFile final : public FileReader {
 public:
  explicit RrdFile(const Setup& setup)
      : problems_(setup.context.problems),
        origin_(std::make_shared<const Origin>(setup.context.residency, setup.path, setup.file)),
        status_{.path = setup.path, .profile = "rerun"},
        scanner_(setup.file, [this](const std::string& message) {
          problems_->report({Problem::Kind::damaged_bytes, status_.path, message});
        }) {}

  Status poll(const Emit& emit, const Pass& pass) override {
    if (status_.state == State::failed) return {};
    const Status outcome = scan(emit, pass);
    publish(emit);
    const bool has_more = scanner_.offset() < status_.bytes && !pass.stop_at_first_end;
    status_.state = scanner_.is_at_end() && !has_more ? State::finished : State::unfinished;
    if (!outcome.ok() || scanner_.has_given_up()) status_.state = State::failed;
    status_.bytes_read = scanner_.offset();
    if (!scanner_.version().empty()) status_.library = "Rerun " + scanner_.version();
    return outcome;
  }

  void forget(const Emit& emit) override {
    for (const auto& [store, recording] : recordings_)
      updates_[recording.id].deleted_files = {origin_->file.get()};
    publish(emit);
    recordings_.clear();
  }

  const FileStatus& status() const override { return status_; }

 private:
  Status scan(const Emit& emit, const Pass& pass) {
    TR_ASSIGN(status_.bytes, origin_->file->size());
    pass.progress.begin("Reading", status_.bytes);
    while (!pass.stop.stop_requested()) {
      TR_ASSIGN(const std::optional<Frame> frame,
                scanner_.next(status_.bytes, pass.stop_at_first_end));
      if (!frame) break;
      pass.progress.done = scanner_.offset();
      if (const Status taken = take(*frame); !taken.ok()) scanner_.reject(*frame, taken);
      if (unpublished_bytes_ >= update_bytes) publish(emit);
    }
    return {};
  }

  Status take(const Frame& frame) {
    if (frame.store.is_blueprint || frame.kind == FrameKind::blueprint_activation) return {};
    if (frame.kind == FrameKind::store_info) {
      applications_[frame.store.recording] = frame.store.application;
      return {};
    }
    const FramePlace place{frame.offset, frame.body.size(), arrivals_};
    TR_ASSIGN(Batch batch, read_batch(frame, arrivals_));
    arrivals_ += batch.row_count;
    Recording& recording = recording_of(frame.store);
    const size_t identity = std::hash<std::string>()(batch.id + batch.entity);
    if (!batch.id.empty() && !recording.seen_chunks.insert(identity).second) return {};

    for (const std::string& omission : batch.omissions)
      problems_->report({Problem::Kind::undecodable, batch.entity, omission});
    if (!batch.table.rows.empty()) add_rows(recording, batch, place);
    for (Clear& clear : batch.clears) updates_[recording.id].clears.push_back(std::move(clear));
    return {};
  }

  Recording& recording_of(const StoreId& store) {
    const std::string& application =
        store.application.empty() ? applications_[store.recording] : store.application;
    const auto [entry, is_new] = recordings_.try_emplace({store.recording, application});
    Recording& recording = entry->second;
    if (!is_new) return recording;
    // To Rerun, two applications that use the same id have a recording each.
    const bool is_taken = std::ranges::any_of(
        recordings_, [&](const auto& other) { return other.second.id == store.recording; });
    recording.id = is_taken ? concat(application, '/', store.recording) : store.recording;
    updates_[recording.id].recording.name = application;
    return recording;
  }

  void add_rows(Recording& recording, const Batch& batch, FramePlace place) {
    const Table& table = batch.table;
    store::Update& update = updates_[recording.id];
    std::list<Stream>& streams = recording.entities[batch.entity];
    auto stream = std::ranges::find_if(
        streams, [&](const Stream& known) { return known.channel->has_fields(table.fields); });
    if (stream == streams.end()) {
      const auto channel = std::make_shared<const EntityChannel>(batch.entity, table.fields);
      stream = streams.insert(stream, {channel, Chunker(origin_)});
      update.channels.push_back(channel);
    }
    const size_t bytes = table.bytes();
    unpublished_bytes_ += bytes;
    if (table.is_static) {
      std::ranges::move(make_static_chunks(origin_, stream->channel, table, place),
                        std::back_inserter(update.chunks));
    } else {
      stream->chunker.add(describe(stream->channel, table), place, bytes, update);
      unflushed_.emplace_back(&stream->chunker, &update);
    }
    if (batch.entity == properties_entity) take_name(table, update.recording);
  }

  static void take_name(const Table& properties, RecordingInfo& recording) {
    const std::optional<int> field = store::find_field(properties.fields, recording_name_component);
    if (!field) return;
    for (int64_t row = 0; row < std::ssize(properties.rows); ++row) {
      const columns::Cell name(*properties.columns[*field], row);
      if (!name.is_null()) recording.name = name.text();
    }
  }

  void publish(const Emit& emit) {
    for (const auto& [chunker, update] : std::exchange(unflushed_, {})) chunker->flush(*update);
    unpublished_bytes_ = 0;
    if (!updates_.empty()) emit(std::exchange(updates_, {}));
  }

  const std::shared_ptr<Problems> problems_;
  const std::shared_ptr<const Origin> origin_;
  FileStatus status_;
  Scanner scanner_;
  uint64_t arrivals_ = 0;
  /// By recording id, the last that a store_info named.
  std::map<std::string, std::string> applications_;
  /// By Rerun's recording id and application.
  std::map<std::pair<std::string, std::string>, Recording> recordings_;

  Updates updates_;
  std::vector<std::pair<Chunker*, store::Update*>> unflushed_;  ///< These point into `updates_`.
  size_t unpublished_bytes_ = 0;
};

}  // namespace

Result<std::unique_ptr<FileReader>> open_file(const FileReader::Setup& setup) {
  std::array<std::byte, header_size> header{};
  TR_ASSIGN(const size_t size, setup.file->read_at(0, header));
  TR_TRY(read_header(Bytes(header).first(size)).status());
  return std::make_unique<RrdFile>(setup);
}

}  // namespace tailrace::source::rrd
