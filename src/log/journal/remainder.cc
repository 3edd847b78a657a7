#include "log/journal/remainder.h"

#include <bit>
#include <queue>

#include "base/errors.h"
#include "base/lent_file.h"
#include "log/frame.h"
#include "log/journal/catalog.h"
#include "log/topic.h"
#include "log/topic_filter.h"
#include "mcap/profile_writer.h"

namespace tailrace::detail::journal {
namespace {

/// Walks the frames that a ring has not released.
class RingCursor {
 public:
  static Result<RingCursor> open(const InputFile& file, Catalog::Ring ring) {
    TR_ASSIGN(const Buffer bytes, file.read(ring.offset + ring.capacity, sizeof(RingPositions)));
    const auto positions = load<RingPositions>(bytes.bytes().data());
    if (positions.written - positions.released > ring.capacity || positions.released % 8 != 0) {
      return damaged("its positions are impossible");
    }
    return RingCursor(file, ring, positions);
  }

  /// False at the end.
  Result<bool> next() {
    if (left() == 0) return false;
    TR_ASSIGN(RecordPrefix prefix, read_prefix());
    if (prefix.size == RecordPrefix::wrap_mark && tail() < left()) {
      position_ += tail();
      TR_ASSIGN(prefix, read_prefix());
    }
    const uint64_t footprint = RecordPrefix::footprint(prefix.size);
    if (prefix.size < sizeof header_ || footprint > std::min(left(), tail())) return torn();
    TR_ASSIGN(record_, file_->read(offset() + sizeof prefix, prefix.size));
    if (check_of(record_.bytes(), position_ + footprint) != prefix.check) return torn();
    header_ = load<FrameHeader>(record_.data());
    if (header_.stamp_count * sizeof(TimelineStamp) > prefix.size - sizeof header_) return torn();
    position_ += footprint;
    return true;
  }

  const FrameHeader& header() const { return header_; }
  TimelineStamp stamp(size_t index) const {
    return load<TimelineStamp>(&record_.bytes()[sizeof header_ + index * sizeof(TimelineStamp)]);
  }
  /// The payload, or its ParcelPlace.
  Bytes rest() const {
    return record_.bytes().subspan(sizeof header_ + header_.stamp_count * sizeof(TimelineStamp));
  }

 private:
  RingCursor(const InputFile& file, Catalog::Ring ring, const RingPositions& positions)
      : file_(&file), ring_(ring), position_(positions.released), end_(positions.written) {}

  uint64_t left() const { return end_ - position_; }
  uint64_t tail() const { return ring_.capacity - position_ % ring_.capacity; }
  uint64_t offset() const { return ring_.offset + position_ % ring_.capacity; }
  Result<RecordPrefix> read_prefix() const {
    TR_ASSIGN(const Buffer bytes, file_->read(offset(), sizeof(RecordPrefix)));
    return load<RecordPrefix>(bytes.bytes().data());
  }
  Status torn() const {
    return damaged("its last ", count_of(left(), "byte"),
                   " are not as they were written, as after a loss of power");
  }

  const InputFile* file_;
  Catalog::Ring ring_;
  uint64_t position_;
  uint64_t end_;
  Buffer record_;
  FrameHeader header_{};
};

/// The number that is nearest to `near` and has the frame's low bits.
uint64_t sequence_of(const FrameHeader& header, uint64_t near) {
  const uint32_t ahead = (header.sequence - static_cast<uint32_t>(near)) << 1;
  return near + static_cast<int32_t>(ahead) / 2;
}

bool has_number(const FrameHeader& header) {
  return (header.sequence & FrameHeader::is_numbered) != 0;
}

class Salvage {
 public:
  Salvage(const InputFile& file, Catalog catalog) : file_(file), catalog_(std::move(catalog)) {}

  Result<std::vector<Status>> run(uint64_t file_id, OutputFile& out) {
    const auto sink = catalog_.open_files.find(file_id);
    // Any file may name any journal, and then learns nothing of it.
    if (sink == catalog_.open_files.end()) catalog_.recording = {};
    if (!catalog_.damage.ok()) skipped_.push_back(catalog_.damage);
    TR_ASSIGN(auto writer,
              mcap::ProfileWriter::open(lend(out), {.recording = catalog_.recording,
                                                    .writer = catalog_.writer,
                                                    .file_id = file_id,
                                                    .compression = Compression::none}));
    if (sink != catalog_.open_files.end()) {
      // The process may have died between numbering a frame and counting it.
      TR_TRY(merge_rings(/*notes_damage=*/false, [this](const RingCursor& frame) {
        count(frame.header());
        return Status();
      }));
      TR_TRY(merge_rings(/*notes_damage=*/true, [&](const RingCursor& frame) {
        return pass_on(frame, sink->second.content, writer);
      }));
    }
    TR_TRY(writer.close());
    if (unreadable_ > 0) {
      skipped_.push_back(within(count_of(unreadable_, "message"), first_unreadable_));
    }
    return std::move(skipped_);
  }

 private:
  /// Visits all frames in call order, as the collector would have.
  Status merge_rings(bool notes_damage, const auto& visit) {
    const auto tolerate = [&](const Status& status, size_t ring) {
      if (status.code() != StatusCode::damaged) return status;
      if (notes_damage) skipped_.push_back(within(concat("ring ", ring + 1), status));
      return Status();
    };
    std::map<size_t, RingCursor> cursors;
    using Head = std::pair<Time, size_t>;
    std::priority_queue<Head, std::vector<Head>, std::greater<>> heads;
    const auto advance = [&](size_t ring) {
      const Result<bool> has_more = cursors.at(ring).next();
      if (has_more.ok() && *has_more) heads.emplace(cursors.at(ring).header().order, ring);
      return tolerate(has_more.status(), ring);
    };
    for (size_t ring = 0; ring < catalog_.rings.size(); ++ring) {
      Result<RingCursor> cursor = RingCursor::open(file_, catalog_.rings[ring]);
      TR_TRY(tolerate(cursor.status(), ring));
      if (!cursor.ok()) continue;
      cursors.emplace(ring, *std::move(cursor));
      TR_TRY(advance(ring));
    }
    while (!heads.empty()) {
      const size_t ring = heads.top().second;
      heads.pop();
      TR_TRY(visit(cursors.at(ring)));
      TR_TRY(advance(ring));
    }
    return {};
  }

  void count(const FrameHeader& header) {
    const auto stream = catalog_.streams.find(header.stream);
    if (stream == catalog_.streams.end() || !has_number(header)) return;
    uint64_t& next = stream->second.next_sequence;
    if (sequence_of(header, next) - next < FrameHeader::is_numbered)
      next = sequence_of(header, next) + 1;
  }

  Status pass_on(const RingCursor& frame, const SinkOptions& content, mcap::ProfileWriter& writer) {
    Result<mcap::Row> row = unpack(frame);
    if (row.ok()) return is_wanted(*row, content) ? writer.write(*row) : Status();
    if (row.status().code() != StatusCode::damaged) return row.status();
    if (unreadable_++ == 0) first_unreadable_ = row.status();
    return {};
  }

  /// Takes a clear's target out of its key, as the dispatcher does.
  bool is_wanted(mcap::Row& row, const SinkOptions& content) const {
    if (row.channel->role != mcap::Role::clears) return accepts(content, row.channel->topic);
    const auto target = std::bit_cast<ClearTarget>(std::exchange(row.key, 0));
    const auto topic = catalog_.topics.find(target.topic);
    return target.recursive != 0 || topic == catalog_.topics.end() ||
           accepts(content, topic->second);
  }

  /// The row is valid until the next call.
  Result<mcap::Row> unpack(const RingCursor& frame) {
    const FrameHeader& header = frame.header();
    const auto found = catalog_.streams.find(header.stream);
    if (found == catalog_.streams.end()) return damaged("the channel is not in the journal");
    Catalog::Stream& stream = found->second;
    mcap::Row row{.channel = &stream.spec,
                  .sequence = has_number(header) ? sequence_of(header, stream.next_sequence)
                                                 : stream.next_sequence++,
                  .order = header.order,
                  .log_time = header.log_time,
                  .publish_time = header.publish_time,
                  .payload = frame.rest(),
                  .key = header.key};
    if (row.log_time < 0 || row.publish_time < 0) return damaged("the time is negative");
    timelines_.clear();
    for (size_t i = 0; i < header.stamp_count; ++i) {
      const auto timeline = catalog_.timelines.find(frame.stamp(i).timeline);
      if (timeline == catalog_.timelines.end()) return damaged("a timeline is not in the journal");
      timelines_.emplace_back(timeline->second.name, timeline->second.kind, frame.stamp(i).time);
    }
    row.timelines = timelines_;
    if (header.field_set != 0) {
      const auto fields = catalog_.field_sets.find(header.field_set);
      if (fields == catalog_.field_sets.end()) return damaged("the fields are not in the journal");
      row.fields = &fields->second;
    }
    if (header.in_parcel != 0) {
      TR_ASSIGN(parcel_, read_parcel(frame.rest()));
      row.payload = parcel_.bytes();
    }
    return row;
  }

  Result<Buffer> read_parcel(Bytes reference) const {
    TR_ASSIGN(const uint64_t size, file_.size());
    const auto place = reference.size() == sizeof(ParcelPlace) ? load<ParcelPlace>(reference.data())
                                                               : ParcelPlace();
    if (place.offset == 0 || place.offset > size || place.size > size - place.offset ||
        place.size > mcap::max_payload_size) {
      return damaged("the payload is not in the journal");
    }
    TR_ASSIGN(Buffer payload, file_.read(place.offset, place.size));
    if (crc32(payload.bytes()) != place.crc) return damaged("the payload's CRC is wrong");
    return payload;
  }

  const InputFile& file_;
  Catalog catalog_;
  std::vector<TimelineValue> timelines_;
  Buffer parcel_;

  std::vector<Status> skipped_;
  uint64_t unreadable_ = 0;
  Status first_unreadable_;
};

}  // namespace

Result<std::vector<Status>> write_remainder(const InputFile& journal, uint64_t file_id,
                                            OutputFile& out) {
  TR_ASSIGN(Catalog catalog, Catalog::read(journal));
  return Salvage(journal, std::move(catalog)).run(file_id, out);
}

}  // namespace tailrace::detail::journal
