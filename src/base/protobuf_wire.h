#pragma once

#include <cstdint>
#include <string_view>

#include "base/bytes.h"

/// Protobuf's wire format, for the code that cannot link libprotobuf or must outrun it.
namespace tailrace::wire {

enum class Type : uint8_t {
  varint = 0,
  fixed64 = 1,
  bytes = 2,
  group_start = 3,
  group_end = 4,
  fixed32 = 5,
};

constexpr uint64_t zigzag(int64_t value) {
  return static_cast<uint64_t>(value) << 1 ^ static_cast<uint64_t>(value >> 63);
}
constexpr int64_t unzigzag(uint64_t value) {
  return static_cast<int64_t>(value >> 1 ^ (0 - (value & 1)));
}

inline void put_varint(Buffer& out, uint64_t value) {
  for (; value >= 0x80; value >>= 7) out.put(static_cast<uint8_t>(value | 0x80));
  out.put(static_cast<uint8_t>(value));
}

/// Takes a varint off the front of `in`. False if it is cut short or too long.
inline bool take_varint(Bytes& in, uint64_t& value) {
  value = 0;
  for (size_t i = 0; i < in.size() && i < 10; ++i) {
    const auto byte = static_cast<uint64_t>(in[i]);
    value |= (byte & 0x7F) << (7 * i);
    if (byte < 0x80) {
      in = in.subspan(i + 1);
      return true;
    }
  }
  return false;
}

/// Builds one message.
class Writer {
 public:
  Writer& integer(uint32_t number, uint64_t value) {
    put_varint(out_, number << 3);
    put_varint(out_, value);
    return *this;
  }
  Writer& bytes(uint32_t number, Bytes value) {
    put_varint(out_, number << 3 | static_cast<uint32_t>(Type::bytes));
    put_varint(out_, value.size());
    out_.append(value);
    return *this;
  }
  Writer& text(uint32_t number, std::string_view value) { return bytes(number, to_bytes(value)); }
  Writer& message(uint32_t number, const Writer& value) { return bytes(number, value.encoded()); }

  Bytes encoded() const { return out_.bytes(); }

 private:
  Buffer out_;
};

struct Field {
  uint32_t number = 0;
  Type type = Type::varint;
  uint64_t integer = 0;  ///< Of a varint or fixed field.
  Bytes bytes;           ///< Of a length-delimited field.
};

/// Walks one message's fields. A group's start and end come as fields with no value.
class Reader {
 public:
  explicit Reader(Bytes message) : rest_(message) {}

  /// False at the end of the message, or at a fault: see ok().
  bool next(Field& field) {
    if (rest_.empty()) return false;
    ok_ = read(field);
    return ok_;
  }
  bool ok() const { return ok_; }
  Bytes rest() const { return rest_; }

 private:
  bool read(Field& field) {
    uint64_t tag = 0;
    if (!take_varint(rest_, tag) || tag < 8 || tag > UINT32_MAX) return false;
    field = {static_cast<uint32_t>(tag >> 3), static_cast<Type>(tag & 7)};
    switch (field.type) {
      case Type::varint: return take_varint(rest_, field.integer);
      case Type::fixed64: return take_fixed<uint64_t>(field);
      case Type::fixed32: return take_fixed<uint32_t>(field);
      case Type::bytes: return take_bytes(field);
      case Type::group_start:
      case Type::group_end: return true;
    }
    return false;
  }
  template <typename T>
  bool take_fixed(Field& field) {
    if (rest_.size() < sizeof(T)) return false;
    field.integer = load<T>(rest_.data());
    rest_ = rest_.subspan(sizeof(T));
    return true;
  }
  bool take_bytes(Field& field) {
    uint64_t size = 0;
    if (!take_varint(rest_, size) || size > rest_.size()) return false;
    field.bytes = rest_.first(size);
    rest_ = rest_.subspan(size);
    return true;
  }

  Bytes rest_;
  bool ok_ = true;
};

}  // namespace tailrace::wire
