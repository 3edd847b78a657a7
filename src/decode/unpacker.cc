#include "decode/unpacker.h"

#include <bit>
#include <cmath>

#include "base/errors.h"
#include "base/utf8.h"
#include "decode/numbers.h"

namespace tailrace::decode::json {
namespace {

using Type = Value::Type;

/// As for JSON text.
constexpr int max_nesting = 1024;
/// A byte can be a value, which takes some fifty in memory.
constexpr size_t max_values = 1 << 24;

double half_to_double(uint64_t bits) {
  const int exponent = static_cast<int>(bits >> 10 & 0x1F);
  const auto fraction = static_cast<double>(bits & 0x3FF);
  double size = std::ldexp(exponent == 0 ? 2 * fraction : 1024 + fraction, exponent - 25);
  if (exponent == 0x1F) size = fraction == 0 ? INFINITY : NAN;
  return bits >> 15 == 0 ? size : -size;
}

}  // namespace

bool Unpacker::take(uint64_t size, std::string_view& taken) {
  if (size > rest_.size()) return fail("it is cut short");
  taken = rest_.substr(0, size);
  rest_.remove_prefix(size);
  return true;
}

bool Unpacker::take_number(size_t width, uint64_t& number) {
  std::string_view bytes;
  if (!take(width, bytes)) return false;
  number = load_unsigned(to_bytes(bytes), std::endian::big);
  return true;
}

bool Unpacker::accept(char byte) {
  if (!rest_.starts_with(byte)) return false;
  rest_.remove_prefix(1);
  return true;
}

bool Unpacker::add(const Value& value) {
  if (values_.size() == max_values) return fail(concat("it has more than ", max_values, " values"));
  values_.push_back(value);
  return true;
}

bool Unpacker::add_unsigned(uint64_t number) {
  return add({.type = number > INT64_MAX ? Type::large_integer : Type::integer, .integer = number});
}

bool Unpacker::add_signed(uint64_t bits, size_t width) {
  return add({.type = Type::integer, .integer = static_cast<uint64_t>(sign_extend(bits, width))});
}

bool Unpacker::add_float(uint64_t bits, size_t width) {
  auto real = std::bit_cast<double>(bits);
  if (width == 4) real = std::bit_cast<float>(static_cast<uint32_t>(bits));
  if (width == 2) real = half_to_double(bits);
  return add({.type = Type::real, .real = real});
}

bool Unpacker::add_string(std::string_view text) {
  return add({.type = Type::string, .text = mended(text)});
}

bool Unpacker::fail(std::string reason) {
  reason_ = std::move(reason);
  return false;
}

Status Unpacker::finish(std::string_view format) const {
  if (!reason_.empty()) return damaged("not valid ", format, ": ", reason_);
  if (rest_.empty()) return {};
  return damaged("not valid ", format, ": it has ", count_of(rest_.size(), "byte"),
                 " after its value");
}

bool Unpacker::open(Type type) {
  if (++depth_ > max_nesting) return fail(concat("it nests more than ", max_nesting, " deep"));
  return add({.type = type});
}

bool Unpacker::take_key(size_t index, std::string_view& key) {
  const Value& value = values_[index];
  if (value.type == Type::array || value.type == Type::object) {
    return fail("a key is an array or a map");
  }
  if (value.type == Type::string) {
    key = value.text;
  } else if (value.type == Type::bytes) {
    key = mended(value.text);
  } else {
    JsonWriter json(new_text());
    write(json, value);
    key = texts_.back();
  }
  values_.pop_back();
  return true;
}

std::string_view Unpacker::mended(std::string_view text) {
  if (is_utf8(text)) return text;
  return new_text() = valid_utf8(text);
}

}  // namespace tailrace::decode::json
