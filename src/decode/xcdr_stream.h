#pragma once

#include <algorithm>
#include <cstdint>

#include "decode/numbers.h"
#include "decode/walk.h"
#include "decode/xcdr_dialect.h"

namespace tailrace::decode::xcdr {

/// The header of a member that is found by its id.
struct Parameter {
  uint64_t id = 0;
  uint64_t size = 0;
  bool is_vital = false;  ///< A reader that does not know it must give up.
  bool ends_list = false;
};

/// A cursor over the body of a message, which knows XCDR's alignment, sizes and parameter headers.
/// Each step returns false once the message has failed.
class Stream {
 public:
  /// With `is_exact`, every byte must be accounted for, which tells a wrong dialect from the right
  /// one. Without it, a type may have gained or lost members.
  Stream(Bytes body, Encapsulation header, Dialect dialect, bool is_exact, Walk& walk)
      : body_(body),
        header_(header),
        dialect_(dialect),
        is_exact_(is_exact),
        walk_(walk),
        end_(body.size()) {}

  const Encapsulation& header() const { return header_; }
  const Dialect& dialect() const { return dialect_; }
  bool is_exact() const { return is_exact_; }
  Walk& walk() { return walk_; }
  uint64_t position() const { return position_; }
  /// To the end of the innermost part that has a size.
  uint64_t remaining() const { return end_ - position_; }

  /// Takes `count` values of `width` bytes. No values have no padding either.
  bool take(uint64_t width, uint64_t count, Bytes& taken) {
    if (count > 0 && !align(width)) return false;
    if (width * count > remaining()) return overrun();
    taken = body_.subspan(position_, width * count);
    position_ += taken.size();
    return true;
  }

  bool take_number(uint64_t width, uint64_t& number) {
    Bytes bytes;
    if (!take(width, 1, bytes)) return false;
    number = load_unsigned(bytes, header_.order);
    return true;
  }

  /// Takes a wstring's units, of `width` bytes each.
  bool take_wide_string(Bytes& units, uint64_t& width);
  /// Takes the header in either version's form.
  bool take_parameter(Parameter& parameter);

  /// Calls `read()` on the bytes whose size comes next. It may leave some if `is_extensible`.
  bool delimited(bool is_extensible, const auto& read) {
    uint64_t size = 0;
    return take_number(4, size) && bounded(size, is_extensible, read);
  }

  /// Calls `read()` on the value of the parameter whose header was just taken.
  bool inside(const Parameter& parameter, const auto& read) {
    const uint64_t outer_origin = std::exchange(origin_, position_);
    // Only in version 1 can an appendable value have grown without a size of its own.
    if (!bounded(parameter.size, !header_.is_version_2, read)) return false;
    if (!dialect_.is_fast_cdr) origin_ = outer_origin;
    return true;
  }

  bool skip(uint64_t size) {
    Bytes skipped;
    return take(1, size, skipped);
  }

  /// Whether no more than padding remains.
  bool is_at_end() const {
    return remaining() == 0 || (remaining() == padding(4) && !cuts_wide_string(remaining()));
  }
  bool overrun();

 private:
  uint64_t padding(uint64_t width) const {
    return (origin_ - position_) & (std::min<uint64_t>(width, header_.is_version_2 ? 4 : 8) - 1);
  }

  bool align(uint64_t width) {
    const uint64_t gap = padding(width);
    if (gap > remaining()) return overrun();
    if (cuts_wide_string(gap)) return walk_.fail("a wstring is longer than its length says");
    position_ += gap;
    return true;
  }

  /// A number of units, when taken for a size in bytes, leaves text where padding should be.
  bool cuts_wide_string(uint64_t gap) const {
    return is_exact_ && position_ == wide_string_end_ &&
           load_unsigned(body_.subspan(position_, gap)) != 0;
  }

  bool bounded(uint64_t size, bool is_extensible, const auto& read) {
    if (size > remaining()) return overrun();
    const uint64_t outer_end = std::exchange(end_, position_ + size);
    if (!read()) return false;
    if (!is_at_end() && (is_exact_ || !is_extensible)) {
      return walk_.fail("is ", count_of(remaining(), "byte"), " longer than its schema says");
    }
    position_ = std::exchange(end_, outer_end);
    return true;
  }

  bool take_version_1_parameter(Parameter& parameter);

  Bytes body_;
  Encapsulation header_;
  Dialect dialect_;
  bool is_exact_;
  Walk& walk_;
  uint64_t end_;
  uint64_t position_ = 0;
  uint64_t origin_ = 0;  ///< What alignment counts from.
  uint64_t wide_string_end_ = UINT64_MAX;
};

}  // namespace tailrace::decode::xcdr
