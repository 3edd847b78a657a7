#include "mcap/runs.h"

#include <algorithm>

#include "base/errors.h"
#include "base/protobuf_wire.h"
#include "base/utf8.h"
#include "mcap/profile.h"

namespace tailrace::mcap {
namespace {

// Field numbers. runs_schema() has their types.
namespace runs_field {
constexpr uint32_t version = 1, runs = 2;
}
namespace run_field {
constexpr uint32_t channel = 1, copy = 2, first_sequence = 3, count = 4, order = 5, log_time = 6,
                   timelines = 7, partial = 8, fields = 9, keys = 10, writer = 11, adoptions = 12;
}
namespace adoptions_field {
constexpr uint32_t stamps = 1, sources = 2, ordinals = 3, origins = 4, positions = 5;
}
namespace timeline_field {
constexpr uint32_t name = 1, kind = 2, times = 3;
}

/// As in google.protobuf.FieldDescriptorProto.
enum class FieldType {
  uint64 = 4,
  boolean = 8,
  string = 9,
  message = 11,
  uint32 = 13,
  sint64 = 18
};
enum class Label { single = 1, repeated = 3 };

struct FieldSpec {
  std::string_view name;
  uint32_t number;
  FieldType type;
  Label label = Label::single;
  std::string_view message_type;
};

wire::Writer describe(std::string_view name, std::initializer_list<FieldSpec> fields) {
  wire::Writer message;
  message.text(1, name);
  for (const FieldSpec& spec : fields) {
    wire::Writer field;
    field.text(1, spec.name).integer(3, spec.number);
    field.integer(4, static_cast<uint64_t>(spec.label))
        .integer(5, static_cast<uint64_t>(spec.type));
    if (spec.type == FieldType::message) field.text(6, spec.message_type);
    message.message(2, field);
  }
  return message;
}

void write_series(wire::Writer& out, uint32_t number, const Series& series) {
  if (!series.all_zero()) out.bytes(number, series.encode().bytes());
}

wire::Writer encode_adoptions(const Adoptions& adoptions) {
  wire::Writer out;
  write_series(out, adoptions_field::stamps, adoptions.stamps);
  write_series(out, adoptions_field::sources, adoptions.sources);
  write_series(out, adoptions_field::ordinals, adoptions.ordinals);
  write_series(out, adoptions_field::origins, adoptions.origins);
  write_series(out, adoptions_field::positions, adoptions.positions);
  return out;
}

wire::Writer encode_run(const Run& run) {
  wire::Writer out;
  out.integer(run_field::channel, run.channel);
  if (run.copy) out.integer(run_field::copy, 1);
  out.integer(run_field::first_sequence, run.first_sequence).integer(run_field::count, run.count);
  write_series(out, run_field::order, run.order);
  write_series(out, run_field::log_time, run.log_time);
  write_series(out, run_field::keys, run.keys);
  for (const Run::Timeline& timeline : run.timelines) {
    wire::Writer entry;
    entry.text(timeline_field::name, timeline.name);
    entry.integer(timeline_field::kind, static_cast<uint64_t>(timeline.kind));
    write_series(entry, timeline_field::times, timeline.times);
    out.message(run_field::timelines, entry);
  }
  if (run.fields) {
    out.integer(run_field::partial, 1);
    for (const std::string& field : *run.fields) out.text(run_field::fields, field);
  }
  if (run.writer) out.integer(run_field::writer, *run.writer);
  if (run.adoptions) out.message(run_field::adoptions, encode_adoptions(*run.adoptions));
  return out;
}

bool decode_adoptions(Bytes bytes, Adoptions& adoptions) {
  bool sound = true;
  wire::Reader reader(bytes);
  for (wire::Field field; sound && reader.next(field);) {
    switch (field.number) {
      case adoptions_field::stamps: sound = adoptions.stamps.decode(field.bytes); break;
      case adoptions_field::sources: sound = adoptions.sources.decode(field.bytes); break;
      case adoptions_field::ordinals: sound = adoptions.ordinals.decode(field.bytes); break;
      case adoptions_field::origins: sound = adoptions.origins.decode(field.bytes); break;
      case adoptions_field::positions: sound = adoptions.positions.decode(field.bytes); break;
      default: break;
    }
  }
  return sound && reader.ok();
}

bool decode_timeline(Bytes bytes, Run::Timeline& timeline) {
  wire::Reader reader(bytes);
  for (wire::Field field; reader.next(field);) {
    if (field.number == timeline_field::name) timeline.name = valid_utf8(to_text(field.bytes));
    if (field.number == timeline_field::times && !timeline.times.decode(field.bytes)) return false;
    if (field.number == timeline_field::kind) {
      if (field.integer > static_cast<uint64_t>(TimelineKind::timestamp)) return false;
      timeline.kind = static_cast<TimelineKind>(field.integer);
    }
  }
  return reader.ok() && !timeline.name.empty() && !is_built_in_timeline(timeline.name);
}

bool decode_run(Bytes bytes, Run& run) {
  bool sound = true;
  bool partial = false;
  std::vector<std::string> fields;
  wire::Reader reader(bytes);
  for (wire::Field field; sound && reader.next(field);) {
    switch (field.number) {
      case run_field::channel: run.channel = static_cast<uint32_t>(field.integer); break;
      case run_field::copy: run.copy = field.integer != 0; break;
      case run_field::first_sequence: run.first_sequence = field.integer; break;
      case run_field::count: run.count = static_cast<uint32_t>(field.integer); break;
      case run_field::order: sound = run.order.decode(field.bytes); break;
      case run_field::log_time: sound = run.log_time.decode(field.bytes); break;
      case run_field::keys: sound = run.keys.decode(field.bytes); break;
      case run_field::partial: partial = field.integer != 0; break;
      case run_field::fields: fields.push_back(valid_utf8(to_text(field.bytes))); break;
      case run_field::writer: run.writer = field.integer; break;
      case run_field::adoptions:
        sound = decode_adoptions(field.bytes, run.adoptions.emplace());
        break;
      case run_field::timelines:
        sound = decode_timeline(field.bytes, run.timelines.emplace_back());
        break;
      default: break;
    }
  }
  if (partial) run.fields = std::move(fields);
  return sound && reader.ok();
}

}  // namespace

void Series::start_stretch(uint64_t first) {
  const Stretch before = tail();
  stretches_.push_back({before.end + 1, first, first - before.last});
}

int64_t Series::at(uint64_t index) const {
  const auto stretch = std::ranges::upper_bound(stretches_, index, {}, &Stretch::end);
  if (stretch == stretches_.end()) return 0;
  return static_cast<int64_t>(stretch->last - (stretch->end - 1 - index) * stretch->step);
}

bool Series::all_zero() const { return stretches_.size() <= 1 && tail().step == 0; }

Buffer Series::encode() const {
  Buffer packed;
  uint64_t start = 0;
  for (const Stretch& stretch : stretches_) {
    wire::put_varint(packed, wire::zigzag(static_cast<int64_t>(stretch.step)));
    wire::put_varint(packed, wire::zigzag(static_cast<int64_t>(stretch.end - start)));
    start = stretch.end;
  }
  return packed;
}

bool Series::decode(Bytes packed) {
  while (!packed.empty()) {
    uint64_t step = 0;
    uint64_t length = 0;
    if (!wire::take_varint(packed, step) || !wire::take_varint(packed, length)) return false;
    step = static_cast<uint64_t>(wire::unzigzag(step));
    length = static_cast<uint64_t>(wire::unzigzag(length));
    if (length == 0 || length > UINT32_MAX) return false;
    stretches_.push_back({tail().end + length, tail().last + length * step, step});
  }
  return true;
}

void Adoptions::push(Time stamp, const Adoption& adoption) {
  stamps.push(stamp);
  sources.push(static_cast<int64_t>(adoption.source));
  ordinals.push(static_cast<int64_t>(adoption.ordinal));
  origins.push(static_cast<int64_t>(adoption.origin));
  positions.push(static_cast<int64_t>(adoption.position));
}

Adoption Adoptions::at(uint64_t index) const {
  const auto value = [index](const Series& series) {
    return static_cast<uint64_t>(series.at(index));
  };
  return {value(sources), value(ordinals), value(origins), value(positions)};
}

bool Run::is_implied() const {
  return !copy && !adoptions && timelines.empty() && !fields && order.all_zero() &&
         keys.all_zero() && first_sequence <= UINT32_MAX;
}

size_t Run::bytes() const {
  size_t total = sizeof(Run) + order.bytes() + log_time.bytes() + keys.bytes();
  for (const Timeline& timeline : timelines) total += sizeof(Timeline) + timeline.times.bytes();
  if (!adoptions) return total;
  const auto& [stamps, sources, ordinals, origins, positions] = *adoptions;
  return total + stamps.bytes() + sources.bytes() + ordinals.bytes() + origins.bytes() +
         positions.bytes();
}

Schema runs_schema() {
  using enum FieldType;
  constexpr Label repeated = Label::repeated;
  wire::Writer file;
  file.text(1, "tailrace/runs.proto").text(2, "tailrace").text(12, "proto3");
  file.message(4,
               describe("Runs", {{"version", runs_field::version, uint32},
                                 {"runs", runs_field::runs, message, repeated, ".tailrace.Run"}}));
  file.message(
      4, describe(
             "Run",
             {{"channel", run_field::channel, uint32},
              {"copy", run_field::copy, boolean},
              {"first_sequence", run_field::first_sequence, uint64},
              {"count", run_field::count, uint32},
              {"order", run_field::order, sint64, repeated},
              {"log_time", run_field::log_time, sint64, repeated},
              {"timelines", run_field::timelines, message, repeated, ".tailrace.Timeline"},
              {"partial", run_field::partial, boolean},
              {"fields", run_field::fields, string, repeated},
              {"keys", run_field::keys, sint64, repeated},
              {"writer", run_field::writer, uint64},
              {"adoptions", run_field::adoptions, message, Label::single, ".tailrace.Adoptions"}}));
  file.message(
      4, describe("Adoptions", {{"stamps", adoptions_field::stamps, sint64, repeated},
                                {"sources", adoptions_field::sources, sint64, repeated},
                                {"ordinals", adoptions_field::ordinals, sint64, repeated},
                                {"origins", adoptions_field::origins, sint64, repeated},
                                {"positions", adoptions_field::positions, sint64, repeated}}));
  file.message(4, describe("Timeline", {{"name", timeline_field::name, string},
                                        {"kind", timeline_field::kind, uint32},
                                        {"times", timeline_field::times, sint64, repeated}}));
  wire::Writer files;
  files.message(1, file);
  return {0, "tailrace.Runs", "protobuf", std::string(to_text(files.encoded()))};
}

Buffer encode_runs(std::span<const Run> runs) {
  wire::Writer out;
  out.integer(runs_field::version, profile_version);
  for (const Run& run : runs) out.message(runs_field::runs, encode_run(run));
  Buffer payload;
  payload.append(out.encoded());
  return payload;
}

Result<std::vector<Run>> decode_runs(Bytes payload) {
  std::vector<Run> runs;
  uint64_t version = 0;
  bool sound = true;
  wire::Reader reader(payload);
  for (wire::Field field; sound && reader.next(field);) {
    if (field.number == runs_field::version) version = field.integer;
    if (field.number == runs_field::runs) sound = decode_run(field.bytes, runs.emplace_back());
  }
  if (!sound || !reader.ok() || version != profile_version) {
    return damaged("a message on ", runs_topic, " is malformed, so some rows lack their timelines");
  }
  return runs;
}

}  // namespace tailrace::mcap
