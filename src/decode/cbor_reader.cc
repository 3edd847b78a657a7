// CBOR as in RFC 8949, with the typed arrays of RFC 8746.

#include "base/text.h"
#include "decode/numbers.h"
#include "decode/unpacker.h"

namespace tailrace::decode::json {
namespace {

using Type = Value::Type;

constexpr char stop_code = '\xFF';

/// What begins every item.
struct Head {
  enum class Major { positive, negative, bytes, string, array, map, tag, simple };

  Major major = Major::positive;
  uint64_t argument = 0;
  size_t width = 0;  ///< Of an argument that follows the first byte.
  bool is_indefinite = false;
};
using Major = Head::Major;

class CborReader {
 public:
  explicit CborReader(Unpacker& in) : in_(in) {}

  bool read() {
    Head head;
    uint64_t tag = 0;
    do {
      tag = head.argument;
      if (!take_head(head)) return false;
    } while (head.major == Major::tag);

    std::string_view text;
    switch (head.major) {
      case Major::positive: return in_.add_unsigned(head.argument);
      case Major::negative:
        if (head.argument <= INT64_MAX) return in_.add_signed(~head.argument, 8);
        return in_.add({.type = Type::real, .real = -1 - static_cast<double>(head.argument)});
      case Major::bytes: return take_string(head, text) && add_bytes(tag, text);
      case Major::string: return take_string(head, text) && in_.add_string(text);
      case Major::simple: return add_simple(head);
      default:
        return in_.add_container(
            head.major == Major::map ? Type::object : Type::array,
            [&] { return head.is_indefinite ? !in_.accept(stop_code) : head.argument-- > 0; },
            [&] { return read(); });
    }
  }

 private:
  bool take_head(Head& head) {
    uint64_t first = 0;
    if (!in_.take_number(1, first)) return false;
    const uint64_t low = first & 0x1F;
    head = {.major = static_cast<Major>(first >> 5), .argument = low, .is_indefinite = low == 31};
    if (low < 24) return true;
    if (low < 28) {
      head.width = size_t{1} << (low - 24);
      return in_.take_number(head.width, head.argument);
    }
    return (head.is_indefinite && head.major >= Major::bytes && head.major <= Major::map) ||
           in_.fail(concat("no value begins with the byte ", first));
  }

  bool take_string(const Head& head, std::string_view& text) {
    if (!head.is_indefinite) return in_.take(head.argument, text);
    std::string& joined = in_.new_text();
    for (Head chunk; !in_.accept(stop_code); joined += text) {
      if (!take_head(chunk)) return false;
      if (chunk.major != head.major || chunk.is_indefinite) {
        return in_.fail("a string has a chunk of another type");
      }
      if (!in_.take(chunk.argument, text)) return false;
    }
    text = joined;
    return true;
  }

  bool add_simple(const Head& head) {
    if (head.width > 1) return in_.add_float(head.argument, head.width);
    switch (head.argument) {
      case 20:
      case 21: return in_.add({.type = Type::boolean, .integer = head.argument - 20});
      case 22:
      case 23: return in_.add({});
      default: return in_.fail(concat("the simple value ", head.argument, " has no meaning"));
    }
  }

  bool add_bytes(uint64_t tag, std::string_view bytes) {
    if (tag == 2 || tag == 3) return add_bignum(to_bytes(bytes), /*is_negative=*/tag == 3);
    // Arrays of uint8 and of 128-bit floats stay as they are.
    const bool is_typed_array = tag > 64 && tag < 87 && tag != 68 && tag != 76 && tag != 83;
    if (is_typed_array) return add_typed_array(tag, to_bytes(bytes));
    return in_.add({.type = Type::bytes, .text = bytes});
  }

  bool add_bignum(Bytes digits, bool is_negative) {
    while (!digits.empty() && digits[0] == std::byte{0}) digits = digits.subspan(1);
    if (digits.size() <= 8) {
      const uint64_t number = load_unsigned(digits, std::endian::big);
      if (!is_negative) return in_.add_unsigned(number);
      if (number <= INT64_MAX) return in_.add_signed(~number, 8);
    }
    double real = 0;
    for (const std::byte digit : digits) real = real * 256 + std::to_integer<int>(digit);
    return in_.add({.type = Type::real, .real = is_negative ? -1 - real : real});
  }

  /// The tag's low bits are: float, signed, little-endian, and two for the width.
  bool add_typed_array(uint64_t tag, Bytes bytes) {
    const bool is_float = (tag & 16) != 0;
    const size_t width = size_t{is_float ? 2U : 1U} << (tag & 3);
    const std::endian order = (tag & 4) != 0 ? std::endian::little : std::endian::big;
    if (bytes.size() % width != 0) return in_.fail("a typed array ends inside a number");
    const auto add_next = [&] {
      const uint64_t bits = load_unsigned(bytes.first(width), order);
      bytes = bytes.subspan(width);
      if (is_float) return in_.add_float(bits, width);
      return (tag & 8) != 0 ? in_.add_signed(bits, width) : in_.add_unsigned(bits);
    };
    return in_.add_container(Type::array, [&] { return !bytes.empty(); }, add_next);
  }

  Unpacker& in_;
};

}  // namespace

Status read_cbor(Unpacker& in) {
  CborReader(in).read();
  return in.finish("CBOR");
}

}  // namespace tailrace::decode::json
