// A sample's presentation time is its decoding time, which is the sum of the durations before it,
// plus its composition offset, moved by the track's edit list. See ISO/IEC 14496-12, section 8.

#include "types/mp4.h"

#include <ranges>

#include "types/mp4_boxes.h"

namespace tailrace::mp4 {
namespace {

using Times = std::vector<int64_t>;

/// Low enough that the sum of two such times fits in 64 bits of nanoseconds.
constexpr uint64_t max_seconds = 4'000'000'000;
constexpr uint64_t ns_per_second = 1'000'000'000;

/// To the nearest nanosecond.
Result<int64_t> to_ns(uint64_t ticks, uint32_t timescale) {
  if (timescale == 0) return damaged("a timescale is zero");
  if (ticks / timescale > max_seconds) return damaged("a time is out of range");
  return static_cast<int64_t>(ticks / timescale * ns_per_second +
                              (ticks % timescale * ns_per_second + timescale / 2) / timescale);
}

/// The field after the two dates: the timescale of mvhd and mdhd, or the track's id of tkhd.
Result<uint32_t> header_value(const BoxList& boxes, std::string_view type) {
  TR_ASSIGN(const Box box, require_box(boxes, type));
  BoxReader reader(box);
  reader.start();
  reader.time();
  reader.time();
  const uint32_t value = reader.u32();
  TR_TRY(reader.status());
  return value;
}

auto boxes_of(const BoxList& boxes, std::string_view type) {
  return boxes | std::views::filter([type](const Box& box) { return box.type == type; });
}

/// The children of the first trak box that holds video.
Result<BoxList> find_video_track(const BoxList& movie) {
  for (const Box& box : boxes_of(movie, "trak")) {
    TR_ASSIGN(BoxList track, split_boxes(box.body));
    TR_ASSIGN(const BoxList media, open_box(track, {"mdia"}));
    TR_ASSIGN(const Box handler, require_box(media, "hdlr"));
    BoxReader reader(handler);
    reader.start();
    reader.u32();
    if (to_text(reader.take(4)) == "vide") return track;
  }
  return unsupported("there is no video track");
}

/// Gathers the composition times of one track, in its own ticks. Sums are unsigned, so that absurd
/// ones wrap instead of overflowing.
class SampleTimes {
 public:
  SampleTimes(uint32_t track_id, size_t limit) : track_id_(track_id), limit_(limit) {}

  Status read_table(const BoxList& table) {
    TR_ASSIGN(const Box durations, require_box(table, "stts"));
    TR_TRY(read_durations(durations));
    const Box* offsets = find_box(table, "ctts");
    return offsets ? read_offsets(*offsets) : Status();
  }

  Status read_fragments(const BoxList& file, const BoxList& movie) {
    TR_ASSIGN(const BoxList extensions, open_box(movie, {"mvex"}));
    for (const Box& box : boxes_of(extensions, "trex")) TR_TRY(read_defaults(box));
    for (const Box& fragment : boxes_of(file, "moof")) {
      TR_ASSIGN(const BoxList parts, split_boxes(fragment.body));
      for (const Box& part : boxes_of(parts, "traf")) TR_TRY(read_track_fragment(part));
    }
    return {};
  }

  Times sorted() && {
    std::ranges::sort(times_);
    return std::move(times_);
  }

 private:
  Status check_room(uint32_t count) const {
    if (count <= limit_ - times_.size()) return {};
    return damaged("it lists more frames than it has bytes");
  }

  /// Version 0 calls offsets unsigned, but writers put negative ones there too.
  static int64_t shifted(uint64_t time, uint32_t offset) {
    return static_cast<int64_t>(time + static_cast<int32_t>(offset));
  }

  void add(uint32_t duration, uint32_t offset) {
    times_.push_back(shifted(decode_time_, offset));
    decode_time_ += duration;
  }

  Status read_durations(const Box& stts) {
    BoxReader reader(stts);
    reader.start();
    for (uint32_t runs = reader.u32(); runs > 0 && reader.ok(); --runs) {
      const uint32_t count = reader.u32();
      const uint32_t duration = reader.u32();
      TR_TRY(check_room(count));
      for (uint32_t i = 0; i < count; ++i) add(duration, 0);
    }
    return reader.status();
  }

  Status read_offsets(const Box& ctts) {
    BoxReader reader(ctts);
    reader.start();
    std::span<int64_t> rest = times_;
    for (uint32_t runs = reader.u32(); runs > 0 && reader.ok(); --runs) {
      const uint32_t count = reader.u32();
      const uint32_t offset = reader.u32();
      if (count > rest.size()) return damaged("the ctts box lists more frames than the stts box");
      for (int64_t& time : rest.first(count)) time = shifted(time, offset);
      rest = rest.subspan(count);
    }
    return reader.status();
  }

  Status read_defaults(const Box& trex) {
    BoxReader reader(trex);
    reader.start();
    if (reader.u32() == track_id_) {
      reader.u32();  // The sample description.
      default_duration_ = reader.u32();
    }
    return reader.status();
  }

  Status read_track_fragment(const Box& traf) {
    constexpr uint32_t has_data_offset = 0x01;
    constexpr uint32_t has_description = 0x02;
    constexpr uint32_t has_duration = 0x08;

    TR_ASSIGN(const BoxList parts, split_boxes(traf.body));
    TR_ASSIGN(const Box tfhd, require_box(parts, "tfhd"));
    BoxReader header(tfhd);
    const uint32_t flags = header.start();
    if (header.u32() != track_id_) return header.status();
    if ((flags & has_data_offset) != 0) header.u64();
    if ((flags & has_description) != 0) header.u32();
    const uint32_t duration = (flags & has_duration) != 0 ? header.u32() : default_duration_;
    TR_TRY(header.status());

    if (const Box* tfdt = find_box(parts, "tfdt")) {
      BoxReader reader(*tfdt);
      reader.start();
      decode_time_ = reader.time();
      TR_TRY(reader.status());
    }
    for (const Box& run : boxes_of(parts, "trun")) TR_TRY(read_run(run, duration));
    return {};
  }

  Status read_run(const Box& trun, uint32_t default_duration) {
    constexpr uint32_t has_data_offset = 0x001;
    constexpr uint32_t has_first_flags = 0x004;
    constexpr uint32_t has_durations = 0x100;
    constexpr uint32_t has_sizes = 0x200;
    constexpr uint32_t has_flags = 0x400;
    constexpr uint32_t has_offsets = 0x800;

    BoxReader reader(trun);
    const uint32_t flags = reader.start();
    const auto field = [&](uint32_t flag, uint32_t otherwise = 0) {
      return (flags & flag) != 0 ? reader.u32() : otherwise;
    };
    const uint32_t count = reader.u32();
    TR_TRY(check_room(count));
    field(has_data_offset);
    field(has_first_flags);
    for (uint32_t i = 0; i < count && reader.ok(); ++i) {
      const uint32_t duration = field(has_durations, default_duration);
      field(has_sizes);
      field(has_flags);
      add(duration, field(has_offsets));
    }
    return reader.status();
  }

  uint32_t track_id_;
  size_t limit_;
  uint32_t default_duration_ = 0;
  uint64_t decode_time_ = 0;
  Times times_;
};

/// A stretch of the track that is shown.
struct Edit {
  int64_t start_ns = 0;     ///< In the presentation.
  int64_t media_time = 0;   ///< Where it starts in the track, in ticks. Not negative.
  int64_t duration_ns = 0;  ///< 0 for all the rest.
};

Result<std::vector<Edit>> read_edits(const BoxList& movie, const BoxList& track) {
  constexpr uint32_t normal_rate = 0x1'0000;
  std::vector<Edit> whole_track(1);

  if (!find_box(track, "edts")) return whole_track;
  TR_ASSIGN(const BoxList lists, open_box(track, {"edts"}));
  const Box* elst = find_box(lists, "elst");
  if (!elst) return whole_track;
  TR_ASSIGN(const uint32_t timescale, header_value(movie, "mvhd"));

  std::vector<Edit> edits;
  BoxReader reader(*elst);
  reader.start();
  uint64_t start = 0;
  for (uint32_t left = reader.u32(); left > 0; --left) {
    const uint64_t duration = reader.time();
    const int64_t media_time = reader.signed_time();
    const uint32_t rate = reader.u32();
    TR_TRY(reader.status());
    TR_ASSIGN(const int64_t start_ns, to_ns(start, timescale));
    TR_ASSIGN(const int64_t duration_ns, to_ns(duration, timescale));
    start += duration;
    if (media_time < 0) continue;  // A pause.
    if (rate != normal_rate) return unsupported("its edit list changes the playback rate");
    edits.push_back({start_ns, media_time, duration_ns});
  }
  TR_TRY(reader.status());
  return edits.empty() ? whole_track : edits;
}

Result<Times> apply_edits(std::span<const Edit> edits, const Times& ticks, uint32_t timescale,
                          size_t limit) {
  Times shown;
  for (const Edit& edit : edits) {
    for (auto tick = std::ranges::lower_bound(ticks, edit.media_time); tick != ticks.end();
         ++tick) {
      TR_ASSIGN(const int64_t offset_ns, to_ns(*tick - edit.media_time, timescale));
      if (edit.duration_ns != 0 && offset_ns >= edit.duration_ns) break;
      if (shown.size() == limit) return damaged("it shows more frames than it has bytes");
      shown.push_back(edit.start_ns + offset_ns);
    }
  }
  std::ranges::sort(shown);
  return shown;
}

}  // namespace

Result<Times> presentation_times_ns(Bytes file) {
  TR_ASSIGN(const BoxList top, split_boxes(file));
  TR_ASSIGN(const BoxList movie, open_box(top, {"moov"}));
  TR_ASSIGN(const BoxList track, find_video_track(movie));
  TR_ASSIGN(const BoxList media, open_box(track, {"mdia"}));
  TR_ASSIGN(const BoxList table, open_box(media, {"minf", "stbl"}));
  TR_ASSIGN(const uint32_t track_id, header_value(track, "tkhd"));
  TR_ASSIGN(const uint32_t timescale, header_value(media, "mdhd"));
  TR_ASSIGN(std::vector<Edit> edits, read_edits(movie, track));

  // A frame takes at least a byte, which bounds what a false count can make us allocate.
  SampleTimes samples(track_id, file.size());
  TR_TRY(samples.read_table(table));
  if (find_box(movie, "mvex")) {
    TR_TRY(samples.read_fragments(top, movie));
    edits.back().duration_ns = 0;  // It was written before the fragments were.
  }
  return apply_edits(edits, std::move(samples).sorted(), timescale, file.size());
}

}  // namespace tailrace::mp4
