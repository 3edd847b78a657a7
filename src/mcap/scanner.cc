#include "mcap/scanner.h"

#include <algorithm>
#include <utility>

#include "mcap/codec.h"
#include "mcap/summary.h"

namespace tailrace::mcap {
namespace {

using Kind = Framing::Verdict::Kind;

constexpr size_t read_ahead = size_t{1} << 18;
/// Enough of the next record to tell whether it is one.
constexpr size_t look_ahead = 256;
/// How far a file that has lost its magic is searched for a record.
constexpr uint64_t longest_lost_start = uint64_t{64} << 20;

/// Fails if the bytes tell what else the file is.
Status check_not_other(Bytes head) {
  const std::string_view text = to_text(head).substr(0, magic.size());
  if (text.starts_with("\x89MCAP0\n") || text.starts_with("\x89MCAP0\r\r")) {
    return damaged(
        "damaged by line-ending conversion: it was copied as text, as by git's autocrlf or FTP's "
        "ASCII mode. Copy the original again as binary");
  }
  if (text.starts_with("\x89MCAP") && text.size() > 5 && text[5] > '0' && text[5] <= '9') {
    return unsupported("MCAP version ", text[5], " is unknown: Tailrace reads version 0");
  }
  for (const auto& [start, kind] : {std::pair{"#ROSBAG", "a ROS 1 bag"},
                                    {"SQLite f", "an SQLite database"},
                                    {"\x1F\x8B", "compressed with gzip"},
                                    {"version ", "probably a Git LFS pointer"}}) {
    if (text.starts_with(start)) return unsupported("not an MCAP file: it is ", kind);
  }
  return {};
}

/// Whether the magic is cut short there, with nothing or only zeros after it.
bool is_cut_magic(Probe& probe, uint64_t offset) {
  const std::string_view text = to_text(probe.view(offset, magic.size()));
  const size_t same = std::ranges::mismatch(text, magic).in1 - text.begin();
  return same < magic.size() && probe.only_zeros_from(offset + same);
}

bool has_damaged_start(Probe& probe) {
  if (probe.size() < tail_size) return false;
  if (probe.has(probe.size() - magic.size(), magic)) return true;
  // Any other file might be an archive that holds one.
  if (probe.number<uint8_t>(0) != 0 && !probe.has(0, magic.substr(0, 4)) &&
      !probe.has(4, magic.substr(4))) {
    return false;
  }
  Search search{0, 1, longest_lost_start, /*may_find_file=*/false, 4 * longest_lost_start};
  return find_landing(probe, {.has_chunks = true}, search).has_value();
}

}  // namespace

Status check_file(const InputFile& file) {
  TR_ASSIGN(const uint64_t size, file.size());
  Probe probe(&file, size);
  if (size == 0 || probe.has(0, magic)) return {};
  TR_TRY(check_not_other(probe.view(0, magic.size())));
  if ((probe.number<uint8_t>(0) != 0 && is_cut_magic(probe, 0)) || has_damaged_start(probe)) {
    return probe.status();
  }
  TR_TRY(probe.status());
  return unsupported("not an MCAP file: it does not begin with MCAP's magic bytes");
}

Result<std::optional<Record>> Scanner::next() {
  broken_.reset();
  auto record = frame_record();
  // What stopped us may be overwritten in place, so read it afresh next time.
  if (record.ok() ? !record->has_value() : !broken_ || !broken_->landing) release();
  return record;
}

Result<bool> Scanner::enter_file() {
  TR_ASSIGN(const Bytes head, peek(magic.size()));
  framing_.begin_file(offset_);
  is_in_summary_ = false;
  if (to_text(head) != magic) {
    Probe probe = make_probe();
    if (is_cut_magic(probe, offset_)) return false;
    if (offset_ == 0) TR_TRY(check_file(*file_));
    Framing::Verdict verdict = framing_.search(
        probe, offset_,
        offset_ == 0 ? "the magic bytes are wrong" : "stray bytes follow the footer");
    TR_TRY(probe.status());
    return fail(std::move(verdict));
  }
  crc_ = crc32(head);
  offset_ += magic.size();
  between_files_ = false;
  return true;
}

Result<std::optional<Record>> Scanner::frame_record() {
  if (between_files_) {
    TR_ASSIGN(const bool entered, enter_file());
    if (!entered) return std::nullopt;
  }
  TR_TRY(peek(record_prefix_size).status());
  // So that a record is read once, and a length that may be wrong is not read at all.
  Probe glance = make_probe();
  const std::optional<Head> head = glance.head(offset_);
  if (head && !head->is_possible() && glance.begins_file(offset_)) {
    return fail({Kind::broken, "another file begins, though the one before it has no footer",
                 Landing{offset_, offset_}});
  }
  if (head && glance.is_exact(*head)) TR_TRY(peek(record_prefix_size + head->length).status());

  Probe probe = make_probe();
  Framing::Verdict verdict = framing_.judge(probe, offset_, may_grow_);
  const Head judged = probe.head(offset_).value_or(Head());
  TR_TRY(probe.status());
  if (verdict.kind == Kind::unfinished) return std::nullopt;
  if (verdict.kind != Kind::sound) return fail(std::move(verdict));

  between_files_ = judged.opcode == Opcode::footer;
  const size_t size = record_prefix_size + judged.length + (between_files_ ? magic.size() : 0);
  TR_ASSIGN(const Bytes bytes, peek(size));
  if (bytes.size() < size) return damaged("the file shrank to ", file_size_, " bytes");
  const Record record{judged.opcode, bytes.subspan(record_prefix_size, judged.length), offset_};
  is_in_summary_ = record.opcode == Opcode::data_end ||
                   (is_in_summary_ && !between_files_ && record.opcode != Opcode::chunk &&
                    record.opcode != Opcode::message);
  crc_before_record_ = std::exchange(crc_, crc32(bytes, crc_));
  offset_ += size;
  return record;
}

Status Scanner::fail(Framing::Verdict verdict) {
  if (verdict.kind == Kind::hopeless) return damaged(verdict.cause);
  broken_ = std::move(verdict);
  return damaged("at byte ", offset_, ", ", broken_->cause);
}

std::optional<Scanner::Skip> Scanner::skip_damage() {
  if (!broken_) return std::nullopt;
  const auto [kind, cause, landing] = std::move(*broken_);
  broken_.reset();
  Skip skip{{offset_, file_size_, cause}, landing.has_value(), false, is_in_summary_};
  if (!landing) return skip;
  offset_ = skip.gap.end = landing->offset;
  skip.begins_file = landing->file_start.has_value();
  between_files_ = landing->file_start == offset_;
  if (landing->file_start) framing_.begin_file(*landing->file_start);
  // What else was lost cannot have been only the summary.
  const Opcode next = make_probe().head(offset_).value_or(Head()).opcode;
  if (!between_files_ && (skip.begins_file || next == Opcode::chunk || next == Opcode::message)) {
    skip.is_in_summary = is_in_summary_ = false;
  }
  return skip;
}

Status Scanner::check_data_end(const Record& record) const {
  TR_ASSIGN(const DataEnd end, parse<DataEnd>(record.body));
  if (end.data_section_crc == 0 || end.data_section_crc == crc_before_record_) return {};
  return damaged("the data before it fails its CRC check");
}

bool Scanner::skip_damaged_summary() {
  const std::optional<uint64_t> end =
      end_of_damaged_summary(*file_, framing_.file_start(), offset_);
  if (!end) return false;
  offset_ = *end;
  between_files_ = true;
  return true;
}

Result<Bytes> Scanner::peek(size_t count) {
  if (offset_ < window_offset_ || offset_ + count > window_offset_ + window_.size()) {
    TR_ASSIGN(file_size_, file_->size());
    if (file_size_ < offset_) return damaged("the file shrank to ", file_size_, " bytes");
    // A large record that is not all there yet is not worth reading.
    const uint64_t available = file_size_ - offset_;
    const uint64_t wanted =
        count <= available ? std::max(count + look_ahead, read_ahead) : look_ahead;
    window_.clear();
    window_offset_ = offset_;
    TR_ASSIGN(const size_t got,
              file_->read_at(offset_, window_.extend(std::min(wanted, available))));
    window_.truncate(got);
  }
  const Bytes ahead = window_.bytes().subspan(offset_ - window_offset_);
  return ahead.first(std::min(count, ahead.size()));
}

}  // namespace tailrace::mcap
