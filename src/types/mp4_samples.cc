// See ISO/IEC 14496-12: sections 8.6 and 8.7 for the sample table, and 8.8 for fragments.

#include "types/mp4_samples.h"

#include <map>

namespace tailrace::mp4 {
namespace {

Status read_sizes(const BoxList& table, std::span<Sample> samples) {
  TR_ASSIGN(const Box stsz, require_box(table, "stsz"));
  BoxReader reader(stsz);
  reader.start();
  const uint32_t size_of_all = reader.u32();
  const uint32_t count = reader.u32();
  TR_TRY(reader.status());
  if (count != samples.size()) return damaged("the stsz and stts boxes differ in their frames");
  for (Sample& sample : samples) sample.size = size_of_all != 0 ? size_of_all : reader.u32();
  return reader.status();
}

/// A chunk is a run of samples that lie end to end.
Status read_offsets(const BoxList& table, std::span<Sample> samples) {
  const bool is_wide = find_box(table, "co64") != nullptr;
  TR_ASSIGN(const Box stco, require_box(table, is_wide ? "co64" : "stco"));
  TR_ASSIGN(const Box stsc, require_box(table, "stsc"));
  BoxReader chunks(stco);
  BoxReader runs(stsc);
  chunks.start();
  runs.start();
  const uint64_t chunk_count = chunks.u32();
  uint32_t runs_left = runs.u32();
  uint32_t next_run_start = runs_left > 0 ? runs.u32() : 0;
  size_t per_chunk = 0;
  for (uint64_t chunk = 1; chunk <= chunk_count && chunks.ok(); ++chunk) {
    if (chunk == next_run_start) {
      per_chunk = runs.u32();
      runs.u32();  // The sample description.
      next_run_start = --runs_left > 0 ? runs.u32() : 0;
    }
    uint64_t offset = is_wide ? chunks.u64() : chunks.u32();
    const size_t count = std::min(per_chunk, samples.size());
    for (Sample& sample : samples.first(count)) {
      sample.offset = offset;
      offset += sample.size;
    }
    samples = samples.subspan(count);
  }
  TR_TRY(chunks.status());
  TR_TRY(runs.status());
  return samples.empty() ? Status() : damaged("its chunks hold fewer frames than it lists");
}

Status read_keyframes(const BoxList& table, std::span<Sample> samples) {
  const Box* stss = find_box(table, "stss");
  for (Sample& sample : samples) sample.is_keyframe = stss == nullptr;
  if (!stss) return {};
  BoxReader reader(*stss);
  reader.start();
  for (uint32_t left = reader.u32(); left > 0; --left) {
    const uint32_t number = reader.u32();
    TR_TRY(reader.status());
    if (number == 0 || number > samples.size()) {
      return damaged("the stss box names frame ", number, " of ", samples.size());
    }
    samples[number - 1].is_keyframe = true;
  }
  return reader.status();
}

/// What a fragment's samples have unless they say otherwise.
struct Defaults {
  uint32_t duration = 0;
  uint32_t size = 0;
  uint32_t flags = 0;
};

struct TrackFragment {
  bool is_ours = false;
  uint64_t base_offset = 0;
  Defaults defaults;
};

bool is_sync(uint32_t sample_flags) {
  constexpr uint32_t is_not_sync = 0x1'0000;
  constexpr uint32_t depends_on_others = 0x100'0000;
  return (sample_flags & (is_not_sync | depends_on_others)) == 0;
}

/// Sums are unsigned, so that absurd ones wrap instead of overflowing.
class SampleReader {
 public:
  SampleReader(const TrackBoxes& boxes, const SampleRequest& request)
      : boxes_(boxes), request_(request) {}

  Result<Samples> read() && {
    TR_TRY(read_table());
    if (find_box(boxes_.movie, "mvex")) TR_TRY(read_fragments());
    const size_t end = boxes_.file.size();
    for (const Sample& sample : samples_.places) {
      if (sample.offset > end || sample.size > end - sample.offset) {
        return damaged("the frame at byte ", sample.offset, " runs past the end of the file");
      }
    }
    return std::move(samples_);
  }

 private:
  Status read_table() {
    TR_ASSIGN(const Box durations, require_box(boxes_.table, "stts"));
    TR_TRY(read_durations(durations));
    if (const Box* shifts = find_box(boxes_.table, "ctts")) TR_TRY(read_shifts(*shifts));
    if (!request_.with_places || samples_.ticks.empty()) return {};
    samples_.places.resize(samples_.ticks.size());
    TR_TRY(read_sizes(boxes_.table, samples_.places));
    TR_TRY(read_offsets(boxes_.table, samples_.places));
    return read_keyframes(boxes_.table, samples_.places);
  }

  Status read_fragments() {
    TR_ASSIGN(const BoxList extensions, open_box(boxes_.movie, {"mvex"}));
    for (const Box& box : boxes_of(extensions, "trex")) TR_TRY(read_defaults(box));
    for (const Box& fragment : boxes_of(boxes_.top, "moof")) {
      TR_ASSIGN(const BoxList parts, split_boxes(fragment.body));
      const uint64_t start = fragment.body.data() - fragment.header_size - boxes_.file.data();
      next_offset_ = start;
      for (const Box& part : boxes_of(parts, "traf")) TR_TRY(read_track_fragment(part, start));
    }
    return {};
  }

  /// A frame takes at least a byte, which bounds what a false count can make us allocate.
  Status check_room(uint32_t count) const {
    const size_t total = samples_.ticks.size() + count;
    if (total > boxes_.file.size()) return damaged("it lists more frames than it has bytes");
    return total > request_.max_count ? too_many_frames(request_.max_count) : Status();
  }

  /// Version 0 calls offsets unsigned, but writers put negative ones there too.
  static int64_t shifted(uint64_t time, uint32_t shift) {
    return static_cast<int64_t>(time + static_cast<int32_t>(shift));
  }

  void add_time(uint32_t duration, uint32_t shift) {
    samples_.ticks.push_back(shifted(decode_time_, shift));
    decode_time_ += duration;
  }

  Status read_durations(const Box& stts) {
    BoxReader reader(stts);
    reader.start();
    for (uint32_t runs = reader.u32(); runs > 0 && reader.ok(); --runs) {
      const uint32_t count = reader.u32();
      const uint32_t duration = reader.u32();
      TR_TRY(check_room(count));
      for (uint32_t i = 0; i < count; ++i) add_time(duration, 0);
    }
    return reader.status();
  }

  Status read_shifts(const Box& ctts) {
    BoxReader reader(ctts);
    reader.start();
    std::span<int64_t> rest = samples_.ticks;
    for (uint32_t runs = reader.u32(); runs > 0 && reader.ok(); --runs) {
      const uint32_t count = reader.u32();
      const uint32_t shift = reader.u32();
      if (count > rest.size()) return damaged("the ctts box lists more frames than the stts box");
      for (int64_t& time : rest.first(count)) time = shifted(time, shift);
      rest = rest.subspan(count);
    }
    return reader.status();
  }

  Status read_defaults(const Box& trex) {
    BoxReader reader(trex);
    reader.start();
    Defaults& defaults = defaults_[reader.u32()];
    reader.u32();  // The sample description.
    defaults.duration = reader.u32();
    if (request_.with_places) {
      defaults.size = reader.u32();
      defaults.flags = reader.u32();
    }
    return reader.status();
  }

  Result<TrackFragment> read_header(const Box& tfhd, uint64_t fragment_start) {
    constexpr uint32_t has_base_offset = 0x01;
    constexpr uint32_t has_description = 0x02;
    constexpr uint32_t has_duration = 0x08;
    constexpr uint32_t has_size = 0x10;
    constexpr uint32_t has_flags = 0x20;
    constexpr uint32_t counts_from_fragment = 0x2'0000;

    BoxReader reader(tfhd);
    const uint32_t flags = reader.start();
    const auto has = [flags](uint32_t flag) { return (flags & flag) != 0; };
    const uint32_t track_id = reader.u32();
    TrackFragment part{.is_ours = track_id == boxes_.track_id,
                       .base_offset = has(counts_from_fragment) ? fragment_start : next_offset_,
                       .defaults = defaults_[track_id]};
    if (has(has_base_offset)) part.base_offset = reader.u64();
    if (has(has_description)) reader.u32();
    if (has(has_duration)) part.defaults.duration = reader.u32();
    if (has(has_size)) part.defaults.size = reader.u32();
    if (has(has_flags)) part.defaults.flags = reader.u32();
    TR_TRY(reader.status());
    return part;
  }

  Status read_track_fragment(const Box& traf, uint64_t fragment_start) {
    TR_ASSIGN(const BoxList boxes, split_boxes(traf.body));
    TR_ASSIGN(const Box tfhd, require_box(boxes, "tfhd"));
    TR_ASSIGN(const TrackFragment part, read_header(tfhd, fragment_start));
    // Another track matters only because our data may start where its data ends.
    if (!part.is_ours && !request_.with_places) return {};

    if (const Box* tfdt = find_box(boxes, "tfdt"); tfdt && part.is_ours) {
      BoxReader reader(*tfdt);
      reader.start();
      decode_time_ = reader.time();
      TR_TRY(reader.status());
    }
    next_offset_ = part.base_offset;
    for (const Box& run : boxes_of(boxes, "trun")) TR_TRY(read_run(run, part));
    return {};
  }

  Status read_run(const Box& trun, const TrackFragment& part) {
    constexpr uint32_t has_data_offset = 0x001;
    constexpr uint32_t has_first_flags = 0x004;
    constexpr uint32_t has_durations = 0x100;
    constexpr uint32_t has_sizes = 0x200;
    constexpr uint32_t has_flags = 0x400;
    constexpr uint32_t has_shifts = 0x800;

    BoxReader reader(trun);
    const uint32_t flags = reader.start();
    const auto field = [&](uint32_t flag, uint32_t otherwise) {
      return (flags & flag) != 0 ? reader.u32() : otherwise;
    };
    const uint32_t count = reader.u32();
    if (part.is_ours) TR_TRY(check_room(count));
    if ((flags & has_data_offset) != 0) {
      next_offset_ = part.base_offset + static_cast<int32_t>(reader.u32());
    }
    if (!part.is_ours && (flags & has_sizes) == 0) {
      next_offset_ += uint64_t{count} * part.defaults.size;
      return reader.status();
    }
    const uint32_t first_flags = field(has_first_flags, part.defaults.flags);
    for (uint32_t i = 0; i < count && reader.ok(); ++i) {
      const uint32_t duration = field(has_durations, part.defaults.duration);
      const uint32_t size = field(has_sizes, part.defaults.size);
      const uint32_t sample_flags = field(has_flags, i == 0 ? first_flags : part.defaults.flags);
      const uint32_t shift = field(has_shifts, 0);
      if (part.is_ours) add_time(duration, shift);
      if (part.is_ours && request_.with_places) {
        samples_.places.push_back({next_offset_, size, is_sync(sample_flags)});
      }
      next_offset_ += size;
    }
    return reader.status();
  }

  const TrackBoxes& boxes_;
  const SampleRequest request_;
  std::map<uint32_t, Defaults> defaults_;  ///< By track.
  uint64_t decode_time_ = 0;
  uint64_t next_offset_ = 0;
  Samples samples_;
};

}  // namespace

Result<Samples> read_samples(const TrackBoxes& boxes, const SampleRequest& request) {
  return SampleReader(boxes, request).read();
}

}  // namespace tailrace::mp4
