#include "decode/json_stencil.h"

#include <algorithm>
#include <bit>
#include <charconv>
#include <utility>

#include "base/bytes.h"

namespace tailrace::decode::json {
namespace {

using Type = Value::Type;
using Freedom = Stencil::Freedom;

bool is_digit(char c) { return c >= '0' && c <= '9'; }

uint64_t word_at(const char* at) { return load<uint64_t>(reinterpret_cast<const std::byte*>(at)); }

[[gnu::always_inline]] inline const char* skip_digits(const char* at, const char* end) {
  constexpr uint64_t ones = 0x0101'0101'0101'0101;
  for (; end - at >= 8; at += 8) {
    // Digits become 0 to 9. A carry comes only out of a byte that is no digit, into later ones.
    const uint64_t word = word_at(at) ^ (ones * '0');
    const uint64_t others = ((word + ones * (0x80 - 10)) | word) & (ones * 0x80);
    if (others != 0) return at + std::countr_zero(others) / 8;
  }
  while (at != end && is_digit(*at)) ++at;
  return at;
}

// Each of these takes a value that starts at `at`, and returns its end. They return null for what
// is not valid, and also for whatever is unusual, which is left to the parser.

/// At most two digits, so that no number overflows.
const char* take_exponent(const char* at, const char* end) {
  ++at;
  if (at != end && (*at == '+' || *at == '-')) ++at;
  const char* const after = skip_digits(at, end);
  return after == at || after - at > 2 ? nullptr : after;
}

const char* take_integer(const char* at, const char* end, size_t digits, Freedom freedom,
                         Value* out) {
  constexpr size_t digits_that_always_fit = 18;
  if (at[0] == '-' && (freedom == Freedom::uint64 || at[1] == '0')) return nullptr;
  if (out == nullptr && digits <= digits_that_always_fit) return end;
  int64_t number = 0;
  if (std::from_chars(at, end, number).ec != std::errc()) return nullptr;
  if (out) {
    out->type = Type::integer;
    out->integer = static_cast<uint64_t>(number);
  }
  return end;
}

const char* take_number(const char* at, const char* end, Freedom freedom, Value* out) {
  constexpr ptrdiff_t longest = 40;
  const char* const start = at;
  const char* const digits = at + (*at == '-' ? 1 : 0);
  const char* const point = at = skip_digits(digits, end);
  if (point == digits || (*digits == '0' && point - digits > 1)) return nullptr;
  if (at != end && *at == '.') {
    at = skip_digits(point + 1, end);
    if (at == point + 1) return nullptr;
  }
  if (at != end && (*at == 'e' || *at == 'E')) at = take_exponent(at, end);
  if (at == nullptr || at - start > longest) return nullptr;
  if (at == point) return take_integer(start, at, point - digits, freedom, out);
  if (freedom != Freedom::any) return nullptr;
  if (out) {
    out->type = Type::real;
    if (std::from_chars(start, at, out->real).ec != std::errc()) return nullptr;
  }
  return at;
}

const char* take_string(const char* at, const char* end, Value* out) {
  if (*at != '"') return nullptr;
  const char* const close = std::find_if(
      at + 1, end, [](unsigned char c) { return c == '"' || c == '\\' || c < ' ' || c >= 0x80; });
  if (close == end || *close != '"') return nullptr;
  if (out) out->text = {at + 1, close};
  return close + 1;
}

const char* take_boolean(const char* at, const char* end, Value* out) {
  const bool is_true = *at == 't';
  const std::string_view word = is_true ? "true" : "false";
  if (!std::string_view(at, end).starts_with(word)) return nullptr;
  if (out) out->integer = is_true ? 1 : 0;
  return at + word.size();
}

/// Inline, since most of these texts are a few bytes long.
[[gnu::always_inline]] inline bool is_at(const char* at, std::string_view text) {
  const size_t size = text.size();
  if (size < 8)
    return std::equal(text.begin(), text.end(), at, [](char a, char b) { return a == b; });
  uint64_t differences = word_at(at + size - 8) ^ word_at(&text[size - 8]);
  for (size_t i = 0; i + 8 < size; i += 8) differences |= word_at(at + i) ^ word_at(&text[i]);
  return differences == 0;
}

/// The numbers, strings and booleans of a message that parses, without the keys.
std::vector<std::string_view> list_scalars(std::string_view text) {
  constexpr std::string_view between = " \t\r\n,:[]{}";
  std::vector<std::string_view> scalars;
  for (size_t at = 0; at < text.size();) {
    size_t end = at + 1;
    if (text[at] == ':') {
      scalars.pop_back();
    } else if (text[at] == '"') {
      while (end < text.size() && text[end] != '"') end += text[end] == '\\' ? 2 : 1;
      scalars.push_back(text.substr(at, ++end - at));
    } else if (between.find(text[at]) == std::string_view::npos) {
      end = std::min(text.find_first_of(between, at), text.size());
      if (text[at] != 'n') scalars.push_back(text.substr(at, end - at));
    }
    at = end;
  }
  return scalars;
}

bool is_scalar(const Value& value) {
  return value.type != Type::null && value.type != Type::array && value.type != Type::object;
}

}  // namespace

void Stencil::cut(std::string_view message, const SetRules& set_rules) {
  const std::vector<Scalar> former = std::exchange(scalars_, {});
  std::string former_text;
  former_text.reserve(message.size() + sizeof(std::string));  // On the heap, so that views last.
  former_text.assign(message).swap(text_);
  holes_.clear();
  tail_ = {};
  const Result<const Value*> root = document_.parse(text_);
  if (!root.ok() || (*root)->type != Type::object) return;
  values_.assign(*root, *root + (*root)->extent);
  const std::vector<std::string_view> texts = list_scalars(text_);
  if (std::ranges::count_if(values_, is_scalar) != std::ssize(texts)) return;
  std::vector<Rule> rules(values_.size());
  set_rules(values_.front(), rules);

  const char* rest = text_.data();
  for (size_t i = 0; i < values_.size(); ++i) {
    Value& value = values_[i];
    if (!is_scalar(value)) continue;
    const size_t index = scalars_.size();
    const std::string_view text = texts[index];
    const bool varies =
        former.size() == texts.size() && (former[index].varies || former[index].text != text);
    scalars_.push_back({text, varies});
    // NaN is a string with no quotes.
    const bool is_plain = value.type != Type::string || text.starts_with('"');
    if (!varies || !is_plain || rules[i].freedom == Freedom::none) continue;
    const bool is_number = value.type != Type::string && value.type != Type::boolean;
    holes_.push_back({{rest, &text.front()},
                      is_number ? Type::real : value.type,
                      rules[i].freedom,
                      rules[i].is_wanted ? &value : nullptr});
    rest = text.data() + text.size();
  }
  tail_ = std::string_view(text_).substr(rest - text_.data());
}

bool Stencil::fit(std::string_view message) {
  const char* at = message.data();
  const char* const end = at + message.size();
  for (const Hole& hole : holes_) {
    if (end - at <= std::ssize(hole.before) || !is_at(at, hole.before)) return false;
    at += hole.before.size();
    if (hole.type == Type::real) {
      at = take_number(at, end, hole.freedom, hole.wanted);
    } else if (hole.type == Type::string) {
      at = take_string(at, end, hole.wanted);
    } else {
      at = take_boolean(at, end, hole.wanted);
    }
    if (at == nullptr) return false;
  }
  return !tail_.empty() && std::string_view(at, end) == tail_;
}

}  // namespace tailrace::decode::json
