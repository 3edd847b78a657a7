#include <array>

#include "base/text.h"
#include "decode/numbers.h"
#include "decode/unpacker.h"

namespace tailrace::decode::json {
namespace {

using Type = Value::Type;

class MsgpackReader {
 public:
  explicit MsgpackReader(Unpacker& in) : in_(in) {}

  bool read() {
    uint64_t first = 0;
    if (!in_.take_number(1, first)) return false;
    if (first < 0x80 || first >= 0xE0) return in_.add_signed(first, 1);
    if (first < 0x90) return read_container(Type::object, first & 0x0F);
    if (first < 0xA0) return read_container(Type::array, first & 0x0F);
    if (first < 0xC0) return read_string(first & 0x1F);
    if (first == 0xC0) return in_.add({});
    if (first == 0xC1) return in_.fail(concat("no value begins with the byte ", first));
    if (first < 0xC4) return in_.add({.type = Type::boolean, .integer = first & 1});
    if (first >= 0xD4 && first < 0xD9) return read_extension(uint64_t{1} << (first - 0xD4));
    return read_with_argument(first);
  }

 private:
  /// The other first bytes come in families, each followed by a number of growing width.
  bool read_with_argument(uint64_t first) {
    uint64_t number = 0;
    size_t width = 0;
    const auto take = [&](uint64_t family, size_t narrowest) {
      width = narrowest << (first - family);
      return in_.take_number(width, number);
    };
    if (first < 0xC7) return take(0xC4, 1) && read_bytes(number);
    if (first < 0xCA) return take(0xC7, 1) && read_extension(number);
    if (first < 0xCC) return take(0xCA, 4) && in_.add_float(number, width);
    if (first < 0xD0) return take(0xCC, 1) && in_.add_unsigned(number);
    if (first < 0xD4) return take(0xD0, 1) && in_.add_signed(number, width);
    if (first < 0xDC) return take(0xD9, 1) && read_string(number);
    if (first < 0xDE) return take(0xDC, 2) && read_container(Type::array, number);
    return take(0xDE, 2) && read_container(Type::object, number);
  }

  bool read_container(Type type, uint64_t count) {
    return in_.add_container(type, [&] { return count-- > 0; }, [&] { return read(); });
  }

  bool read_string(uint64_t size) {
    std::string_view text;
    return in_.take(size, text) && in_.add_string(text);
  }

  bool read_bytes(uint64_t size) {
    std::string_view bytes;
    return in_.take(size, bytes) && in_.add({.type = Type::bytes, .text = bytes});
  }

  bool read_extension(uint64_t size) {
    constexpr uint64_t timestamp = 0xFF;
    uint64_t code = 0;
    std::string_view data;
    if (!in_.take_number(1, code) || !in_.take(size, data)) return false;
    if (code == timestamp) return add_timestamp(to_bytes(data));
    return add_pair("type", integer(sign_extend(code, 1)), "data",
                    {.type = Type::bytes, .text = data});
  }

  bool add_timestamp(Bytes data) {
    if (data.size() != 4 && data.size() != 8 && data.size() != 12) {
      return in_.fail(concat("a timestamp has ", count_of(data.size(), "byte")));
    }
    const size_t head = data.size() == 12 ? 4 : 0;
    uint64_t nanos = load_unsigned(data.first(head), std::endian::big);
    uint64_t seconds = load_unsigned(data.subspan(head), std::endian::big);
    if (data.size() == 8) {
      nanos = seconds >> 34;
      seconds -= nanos << 34;
    }
    return add_pair("sec", integer(seconds), "nanosec", integer(nanos));
  }

  static Value integer(uint64_t bits) { return {.type = Type::integer, .integer = bits}; }

  bool add_pair(std::string_view first_key, const Value& first, std::string_view second_key,
                const Value& second) {
    const std::array parts = {Value{.type = Type::string, .text = first_key}, first,
                              Value{.type = Type::string, .text = second_key}, second};
    size_t next = 0;
    return in_.add_container(
        Type::object, [&] { return next < parts.size(); }, [&] { return in_.add(parts[next++]); });
  }

  Unpacker& in_;
};

}  // namespace

Status read_msgpack(Unpacker& in) {
  MsgpackReader(in).read();
  return in.finish("MessagePack");
}

}  // namespace tailrace::decode::json
