#include "mcap/probe.h"

#include <algorithm>
#include <array>

namespace tailrace::mcap {
namespace {

constexpr uint64_t window_size = 4096;
constexpr uint64_t message_header_size = 22;
/// In a chunk's body, after its two times, its size and its CRC.
constexpr uint64_t compression_at = 28;

/// By opcode, the fields that records.h lists. A digit is an integer of that many bytes; `s` is
/// anything after a 32-bit length, and `L` after a 64-bit one.
constexpr std::array<std::string_view, 16> layouts = {
    "",          "ss",     "884",     "2sss",      "22sss", "",    "8884sL", "2s",
    "8888s8s88", "88ssL4", "88888ss", "82444488s", "ss",    "88s", "188",    "4"};

}  // namespace

Bytes Probe::read(uint64_t offset, uint64_t count) {
  if (offset >= size_ || !status_.ok()) return {};
  count = std::min(count, size_ - offset);
  if (file_ == nullptr) return known_.subspan(offset - known_offset_, count);
  if (offset < window_offset_ || offset + count > window_offset_ + window_.size()) {
    window_.clear();
    window_offset_ = offset;
    const uint64_t wanted = std::min(std::max(count, window_size), size_ - offset);
    const Result<size_t> got = file_->read_at(offset, window_.extend(wanted));
    status_ = got.status();
    window_.truncate(got.ok() ? *got : 0);
  }
  const Bytes ahead = window_.bytes().subspan(offset - window_offset_);
  return ahead.first(std::min<uint64_t>(count, ahead.size()));
}

std::optional<uint64_t> Probe::end_of_fields(Opcode opcode, uint64_t offset, uint64_t limit) {
  const auto index = static_cast<size_t>(opcode);
  if (index >= layouts.size() || layouts.at(index).empty()) return std::nullopt;
  uint64_t at = offset + record_prefix_size;
  for (const char field : layouts.at(index)) {
    if (field == 's' || field == 'L') {
      std::optional<uint64_t> length;
      if (field == 's') length = number<uint32_t>(at);
      if (field == 'L') length = number<uint64_t>(at);
      if (!length || *length > UINT64_MAX / 4) return std::nullopt;
      at += (field == 's' ? sizeof(uint32_t) : sizeof(uint64_t)) + *length;
    } else {
      at += field - '0';
    }
    if (at > limit) return std::nullopt;
  }
  return at;
}

bool Probe::is_exact(const Head& head) {
  if (!head.is_possible()) return false;
  if (head.opcode == Opcode::message) return head.length >= message_header_size;
  return end_of_fields(head.opcode, head.offset, head.end()) == head.end();
}

bool Probe::is_shaped_as_chunk(const Head& head) {
  using namespace std::string_view_literals;
  if (head.length > max_record_size || head.length <= compression_at + 12) return false;
  const uint64_t name = head.body() + compression_at;
  const uint32_t name_size = number<uint32_t>(name).value_or(UINT32_MAX);
  if (name_size > 4 || end_of_fields(Opcode::chunk, head.offset, head.end()) != head.end()) {
    return false;
  }
  if (name_size > 0) return has(name, "\4\0\0\0zstd"sv) || has(name, "\3\0\0\0lz4"sv);
  return number<uint64_t>(head.body() + 16) == head.length - compression_at - 12;
}

bool Probe::begins_file(uint64_t offset) {
  if (!has(offset, magic)) return false;
  const std::optional<Head> first = head(offset + magic.size());
  return first && first->opcode == Opcode::header && first->is_possible();
}

bool Probe::only_zeros_from(uint64_t offset) {
  for (; offset < size_ && status_.ok(); offset += window_size) {
    if (to_text(view(offset, window_size)).find_first_not_of('\0') != std::string_view::npos) {
      return false;
    }
  }
  return true;
}

}  // namespace tailrace::mcap
