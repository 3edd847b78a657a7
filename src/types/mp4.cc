// A sample's presentation time is its decoding time, which is the sum of the durations before it,
// plus its composition offset, moved by the track's edit list. See ISO/IEC 14496-12, section 8.

#include "types/mp4.h"

#include <numeric>

#include "types/mp4_boxes.h"
#include "types/mp4_codec.h"
#include "types/mp4_samples.h"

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

/// The first video track.
struct Track {
  BoxList table;
  uint32_t timescale = 0;
  std::vector<Edit> edits;
  Samples samples;
};

Result<Track> read_track(Bytes file, const SampleRequest& request) {
  TR_ASSIGN(const BoxList top, split_boxes(file));
  TR_ASSIGN(const BoxList movie, open_box(top, {"moov"}));
  TR_ASSIGN(const BoxList boxes, find_video_track(movie));
  TR_ASSIGN(const BoxList media, open_box(boxes, {"mdia"}));
  Track track;
  TR_ASSIGN(track.table, open_box(media, {"minf", "stbl"}));
  TR_ASSIGN(const uint32_t id, header_value(boxes, "tkhd"));
  TR_ASSIGN(track.timescale, header_value(media, "mdhd"));
  TR_ASSIGN(track.edits, read_edits(movie, boxes));
  TR_ASSIGN(track.samples, read_samples({file, top, movie, track.table, id}, request));
  // The edit list was written before the fragments were.
  if (find_box(movie, "mvex")) track.edits.back().duration_ns = 0;
  return track;
}

Result<std::vector<Frame>> apply_edits(const Track& track, size_t file_size, size_t max_frames) {
  const Times& ticks = track.samples.ticks;
  const auto tick_of = [&](uint32_t sample) { return ticks[sample]; };
  std::vector<uint32_t> order(ticks.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, tick_of);

  std::vector<Frame> shown;
  for (const Edit& edit : track.edits) {
    for (auto sample = std::ranges::lower_bound(order, edit.media_time, {}, tick_of);
         sample != order.end(); ++sample) {
      TR_ASSIGN(const int64_t offset_ns, to_ns(ticks[*sample] - edit.media_time, track.timescale));
      if (edit.duration_ns != 0 && offset_ns >= edit.duration_ns) break;
      if (shown.size() == file_size) return damaged("it shows more frames than it has bytes");
      if (shown.size() == max_frames) return too_many_frames(max_frames);
      shown.push_back({edit.start_ns + offset_ns, *sample});
    }
  }
  std::ranges::stable_sort(shown, {}, &Frame::time_ns);
  return shown;
}

}  // namespace

Result<Times> presentation_times_ns(Bytes file) {
  const SampleRequest request;
  TR_ASSIGN(const Track track, read_track(file, request));
  TR_ASSIGN(const auto frames, apply_edits(track, file.size(), request.max_count));
  Times times(frames.size());
  std::ranges::transform(frames, times.begin(), &Frame::time_ns);
  return times;
}

Result<Index> read_index(Bytes file, uint32_t max_frames) {
  TR_ASSIGN(Track track, read_track(file, {.with_places = true, .max_count = max_frames}));
  Index index;
  TR_ASSIGN(index.codec, read_codec(track.table));
  TR_ASSIGN(index.frames, apply_edits(track, file.size(), max_frames));
  index.samples = std::move(track.samples.places);
  return index;
}

}  // namespace tailrace::mp4
