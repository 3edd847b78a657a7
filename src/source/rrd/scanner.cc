#include "source/rrd/scanner.h"

#include <algorithm>

#include "base/errors.h"

namespace tailrace::source::rrd {
namespace {

// From 0.28, an End holds an index, and a trailer follows that says where the index is.
constexpr size_t trailer_size = 32;
constexpr size_t trailer_mark_at = 20;
constexpr std::string_view trailer_mark = "RRF2FOOT";

/// Enough to reach past a frame's store id to the length of its payload.
constexpr size_t peek_size = 1024;
constexpr size_t search_window = size_t{16} << 10;

bool is_trailer(Bytes bytes) {
  return bytes.size() >= trailer_size &&
         to_text(bytes).substr(trailer_mark_at).starts_with(trailer_mark);
}

/// Not an End, whose zeros are too common to tell it by.
bool looks_like_start(Bytes bytes) {
  constexpr std::byte first_field_tag{0x0A};
  if (to_text(bytes).starts_with("RRF2")) return true;
  if (bytes.size() <= frame_header_size || bytes[frame_header_size] != first_field_tag)
    return false;
  const auto kind = load<uint64_t>(bytes.data());
  return kind >= 1 && kind <= 3 && load<uint64_t>(&bytes[8]) <= UINT32_MAX;
}

}  // namespace

Result<std::optional<Frame>> Scanner::next(uint64_t file_size, bool stop_at_end) {
  file_size_ = file_size;
  std::optional<Frame> frame;
  while (!frame && !has_given_up_ && offset_ < file_size_ && !(stop_at_end && is_at_end_)) {
    if (is_lost_) {
      TR_ASSIGN(const bool found, search());
      if (!found) break;
    }
    const Moved moved = step(frame);
    if (moved.ok() && !*moved) break;
    if (moved.ok()) continue;
    const StatusCode code = moved.status().code();
    if (offset_ == 0 || (code != StatusCode::damaged && code != StatusCode::unsupported))
      return moved.status();
    lose(offset_, moved.status());
  }
  return frame;
}

void Scanner::reject(const Frame& frame, const Status& reason) { lose(frame.offset, reason); }

Result<Buffer> Scanner::peek(size_t most) const {
  return file_->read(offset_, std::min<uint64_t>(most, file_size_ - offset_));
}

Scanner::Moved Scanner::step(std::optional<Frame>& frame) {
  body_read_ = 0;
  TR_ASSIGN(const Buffer peeked, peek(peek_size));
  const Bytes head = peeked.bytes();
  if (offset_ == 0 || to_text(head).starts_with(magic)) return pass_header(head);
  if (is_at_end_) {
    // An End whose index is empty may still have a trailer.
    if (head.size() < trailer_size) return false;
    if (is_trailer(head)) return arrive(offset_ + trailer_size, /*is_end=*/true);
  }
  return pass_frame(head, frame);
}

Scanner::Moved Scanner::pass_header(Bytes head) {
  if (head.size() < header_size) return false;
  // A search finds a trailer by its mark, which is as long as a header with what follows it.
  const bool is_end = offset_ > 0 && to_text(head).starts_with(trailer_mark);
  if (!is_end) {
    TR_ASSIGN(std::string version, read_header(head));
    if (offset_ == 0) version_ = std::move(version);
  }
  return arrive(offset_ + header_size, is_end);
}

Scanner::Moved Scanner::pass_end(uint64_t length) {
  if (length == 0) return arrive(declared_end_, /*is_end=*/true);
  if (declared_end_ + trailer_size > file_size_) return false;
  TR_ASSIGN(const Buffer trailer, file_->read(declared_end_, trailer_size));
  if (!is_trailer(trailer.bytes())) return damaged("the footer is not followed by its trailer");
  return arrive(declared_end_ + trailer_size, /*is_end=*/true);
}

Scanner::Moved Scanner::pass_frame(Bytes head, std::optional<Frame>& frame) {
  if (head.size() < frame_header_size) return false;
  const auto number = load<uint64_t>(head.data());
  const auto length = load<uint64_t>(&head[8]);
  const Bytes start = head.subspan(frame_header_size);
  const uint64_t end = offset_ + frame_header_size + length;
  if (!is_lost_) declared_end_ = end;
  if (number > static_cast<uint64_t>(FrameKind::blueprint_activation))
    return damaged("a frame has the unknown kind ", number);
  TR_TRY(check_body_start(length, start.first(std::min<uint64_t>(length, start.size()))));
  if (end > file_size_) {
    if (end - file_size_ > longest_tail) return false;
    // A length that is only a little too great shows at the frame's end, not at its start.
    TR_ASSIGN(const Buffer rest, peek(frame_header_size + length));
    body_read_ = rest.size();
    TR_TRY(check_body_start(length, rest.bytes().subspan(frame_header_size)));
    return false;
  }

  const auto kind = static_cast<FrameKind>(number);
  if (kind == FrameKind::end) {
    declared_end_ = end;
    return pass_end(length);
  }
  TR_ASSIGN(Buffer body, file_->read(offset_ + frame_header_size, length));
  body_read_ = length;
  TR_ASSIGN(frame, parse_frame(kind, offset_, std::move(body)));
  declared_end_ = end;
  return arrive(end, /*is_end=*/false);
}

Scanner::Moved Scanner::search() {
  while (true) {
    TR_ASSIGN(const Buffer window, peek(search_window));
    for (size_t place = 0; place < window.size(); ++place) {
      if (offset_ + place == declared_end_ || looks_like_start(window.bytes().subspan(place))) {
        offset_ += place;
        return true;
      }
    }
    // The last bytes may begin something that the window cuts short.
    if (window.size() <= frame_header_size) return false;
    offset_ += window.size() - frame_header_size;
  }
}

void Scanner::lose(uint64_t offset, const Status& reason) {
  if (!is_lost_) on_damage_(concat("at byte ", offset, ", ", reason.message()));
  offset_ = offset + 1;
  is_lost_ = true;
  is_at_end_ = false;
  wasted_ += body_read_;
  has_given_up_ = wasted_ > allowance + most_passes * file_size_;
  if (!has_given_up_) return;
  on_damage_(concat("skipped the rest of the file: the search for a sound frame after byte ",
                    offset, " reached its limit of ", most_passes, " passes over the file"));
}

bool Scanner::arrive(uint64_t offset, bool is_end) {
  offset_ = offset;
  is_at_end_ = is_end;
  is_lost_ = false;
  return true;
}

}  // namespace tailrace::source::rrd
