#include "decode/xcdr_stream.h"

namespace tailrace::decode::xcdr {
namespace {

constexpr uint64_t id_bits = 0x0FFF'FFFF;
/// The id of a parameter that is the writer's own business.
constexpr uint64_t no_member = UINT64_MAX;

}  // namespace

bool Stream::overrun() {
  return walk_.fail(end_ == body_.size() ? "runs past the end of the message"
                                         : "runs past the size that the message gives it");
}

bool Stream::take_wide_string(Bytes& units, uint64_t& width) {
  using Spelling = Dialect::WideString;
  uint64_t count = 0;
  if (!take_number(4, count)) return false;
  if (dialect_.wide_string == Spelling::bytes) {
    if (count % 2 != 0) return walk_.fail("a wstring has an odd number of bytes");
    count /= 2;
  }
  width = dialect_.wide_string == Spelling::wide_units ? 4 : 2;
  if (!take(width, count, units)) return false;
  if (dialect_.wide_string == Spelling::bytes && count > 0) wide_string_end_ = position_;
  // Some writers count a terminator.
  if (count > 0 && load_unsigned(units.last(width)) == 0) units = units.first(units.size() - width);
  return true;
}

bool Stream::take_parameter(Parameter& parameter) {
  if (!header_.is_version_2) return take_version_1_parameter(parameter);
  uint64_t word = 0;
  if (!take_number(4, word)) return false;
  const uint64_t length_code = word >> 28 & 7;
  parameter = {
      .id = word & id_bits, .size = uint64_t{1} << length_code, .is_vital = word >> 31 != 0};
  if (length_code < 4) return true;
  if (!take_number(4, parameter.size)) return false;
  if (length_code > 4) {
    // The number is also the start of the value: a count of items of 1, 4 or 8 bytes.
    parameter.size = 4 + (parameter.size << (length_code == 5 ? 0 : length_code - 4));
    position_ -= 4;
  }
  return true;
}

bool Stream::take_version_1_parameter(Parameter& parameter) {
  constexpr uint64_t extended = 0x3F01;
  constexpr uint64_t list_end = 0x3F02;
  constexpr uint64_t ignored = 0x3F03;
  uint64_t word = 0;
  if (!align(4) || !take_number(2, word) || !take_number(2, parameter.size)) return false;
  parameter.id = word & 0x3FFF;
  parameter.is_vital = (word & 0x4000) != 0 && parameter.id != ignored;
  parameter.ends_list = parameter.id == list_end;
  if (parameter.id != extended) {
    if ((word & 0x8000) != 0 || parameter.id > extended) parameter.id = no_member;
    return true;
  }
  if (parameter.size != 8) return walk_.fail("an extended parameter header is not of 8 bytes");
  if (!take_number(4, word) || !take_number(4, parameter.size)) return false;
  parameter.id = word >> 31 != 0 ? no_member : word & id_bits;
  parameter.is_vital = (word >> 30 & 1) != 0;
  return true;
}

}  // namespace tailrace::decode::xcdr
