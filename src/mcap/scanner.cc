#include "mcap/scanner.h"

#include <algorithm>
#include <array>

#include "mcap/codec.h"
#include "mcap/compression.h"
#include "mcap/summary.h"

namespace tailrace::mcap {
namespace {

constexpr size_t read_ahead = size_t{1} << 18;

/// The Rust writer starts a chunk with all-ones sizes, streams its records, and then seeks back to
/// put in the real ones.
constexpr uint64_t size_to_come = UINT64_MAX;

bool awaits_sizes(Bytes chunk_body) {
  constexpr size_t uncompressed_size_at = 16;
  constexpr size_t name_at = 32;
  if (chunk_body.size() < name_at) return false;
  const uint64_t compressed_size_at = name_at + load<uint32_t>(&chunk_body[name_at - 4]);
  return load<uint64_t>(&chunk_body[uncompressed_size_at]) == size_to_come ||
         (compressed_size_at + 8 <= chunk_body.size() &&
          load<uint64_t>(&chunk_body[compressed_size_at]) == size_to_come);
}

Status check_magic(Bytes head) {
  const std::string_view text = to_text(head).substr(0, magic.size());
  if (magic.starts_with(text)) return {};
  if (text.starts_with("\x89MCAP0\n") || text.starts_with("\x89MCAP0\r\r")) {
    return damaged(
        "damaged by line-ending conversion: it was copied as text, as by git's autocrlf or FTP's "
        "ASCII mode. Copy the original again as binary");
  }
  if (text.starts_with("\x89MCAP") && text[5] != '0') {
    return unsupported("MCAP version ", text[5], " is unknown: Tailrace reads version 0");
  }
  for (const auto& [start, kind] : {std::pair{"#ROSBAG", "a ROS 1 bag"},
                                    {"SQLite f", "an SQLite database"},
                                    {"\x1F\x8B", "compressed with gzip"},
                                    {"version ", "probably a Git LFS pointer"}}) {
    if (text.starts_with(start)) return unsupported("not an MCAP file: it is ", kind);
  }
  return unsupported("not an MCAP file: it does not begin with MCAP's magic bytes");
}

}  // namespace

Status check_file(const InputFile& file) {
  std::array<std::byte, magic.size()> head{};
  TR_ASSIGN(const size_t size, file.read_at(0, head));
  return check_magic(Bytes(head).first(size));
}

Result<std::optional<Record>> Scanner::next() {
  auto record = frame_record();
  // What stopped us may be overwritten in place, so read it afresh next time.
  if (!record.ok() || !record->has_value()) window_.clear();
  return record;
}

Result<bool> Scanner::enter_file() {
  TR_ASSIGN(const Bytes head, peek(magic.size()));
  if (const Status status = check_magic(head); !status.ok()) {
    const uint64_t first_zero = offset_ + (std::ranges::find(head, std::byte{0}) - head.begin());
    TR_ASSIGN(const bool zeros, only_zeros_from(first_zero));
    if (zeros && check_magic(head.first(first_zero - offset_)).ok()) return false;
    return offset_ == 0 ? status : damaged("stray bytes follow the footer, from byte ", offset_);
  }
  if (head.size() < magic.size()) return false;
  crc_ = crc32(head);
  file_start_ = offset_;
  offset_ += magic.size();
  between_files_ = false;
  return true;
}

Result<std::optional<Record>> Scanner::frame_record() {
  if (between_files_) {
    TR_ASSIGN(const bool entered, enter_file());
    if (!entered) return std::nullopt;
  }
  TR_ASSIGN(const Bytes prefix, peek(record_prefix_size));
  if (prefix.size() < record_prefix_size) return std::nullopt;
  const auto opcode = static_cast<Opcode>(prefix[0]);
  const auto length = load<uint64_t>(&prefix[1]);
  if (opcode == Opcode::none) {
    TR_ASSIGN(const bool zeros, only_zeros_from(offset_));
    if (zeros) return std::nullopt;
    return damaged("no record starts at byte ", offset_);
  }
  if (opcode == Opcode::chunk && length == size_to_come) return std::nullopt;
  if (length > max_record_size) {
    return damaged("the record at byte ", offset_, " claims ", length,
                   " bytes, above the limit of ", max_record_size);
  }

  const size_t size = record_prefix_size + length + (opcode == Opcode::footer ? magic.size() : 0);
  TR_ASSIGN(const Bytes bytes, peek(size));
  if (bytes.size() < size) {
    // An attachment that is still being written may itself be an MCAP file.
    TR_ASSIGN(const bool finished, ends_with_footer());
    if (!finished || opcode == Opcode::attachment) return std::nullopt;
    return damaged("the record at byte ", offset_, " runs past the file's footer");
  }
  const Record record{opcode, bytes.subspan(record_prefix_size, length), offset_};
  if (opcode == Opcode::chunk && awaits_sizes(record.body)) return std::nullopt;
  TR_ASSIGN(const bool torn, is_torn(record));
  if (torn) return std::nullopt;
  if (opcode == Opcode::footer) {
    if (to_text(bytes.last(magic.size())) != magic) {
      if (bytes.back() == std::byte{0}) return std::nullopt;
      return damaged("the magic bytes do not follow the footer at byte ", offset_);
    }
    between_files_ = true;
  }
  crc_before_record_ = std::exchange(crc_, crc32(bytes, crc_));
  offset_ += size;
  return record;
}

// A crash can leave zeros where the last bytes written should be, and some writers fill the file
// with zeros ahead of their data.
Result<bool> Scanner::is_torn(const Record& record) const {
  if (!record.body.empty() && record.body.back() != std::byte{0}) return false;
  TR_ASSIGN(const bool zeros, only_zeros_from(record.end()));
  if (!zeros) return false;
  if (record.opcode != Opcode::chunk) return record.end() < file_size_;
  Chunk chunk;
  Buffer scratch;
  return !parse_into(chunk, record.body) || chunk.records.empty() || !unpack(chunk, scratch).ok();
}

Status Scanner::check_data_end(const Record& record) const {
  TR_ASSIGN(const DataEnd end, parse<DataEnd>(record.body));
  if (end.data_section_crc == 0 || end.data_section_crc == crc_before_record_) return {};
  return damaged("the data before it fails its CRC check");
}

bool Scanner::skip_damaged_summary() {
  const std::optional<uint64_t> end = end_of_damaged_summary(*file_, file_start_, offset_);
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
    const uint64_t wanted = count <= available ? std::max(count, read_ahead) : magic.size();
    window_.clear();
    window_offset_ = offset_;
    TR_ASSIGN(const size_t got,
              file_->read_at(offset_, window_.extend(std::min(wanted, available))));
    window_.truncate(got);
  }
  const Bytes ahead = window_.bytes().subspan(offset_ - window_offset_);
  return ahead.first(std::min(count, ahead.size()));
}

Result<bool> Scanner::only_zeros_from(uint64_t offset) const {
  Buffer buffer;
  const auto space = buffer.extend(4096);
  // Bytes that came after file_size_ prove nothing about what the window holds.
  while (offset < file_size_) {
    const auto wanted = space.first(std::min<uint64_t>(space.size(), file_size_ - offset));
    TR_ASSIGN(const size_t got, file_->read_at(offset, wanted));
    if (to_text(space.first(got)).find_first_not_of('\0') != std::string_view::npos) return false;
    offset += wanted.size();
  }
  return true;
}

Result<bool> Scanner::ends_with_footer() const {
  if (file_size_ < offset_ + tail_size) return false;
  TR_ASSIGN(const Buffer tail, file_->read(file_size_ - tail_size, tail_size));
  return parse_tail(tail.bytes()).has_value();
}

}  // namespace tailrace::mcap
