#include "server/bundle.h"

#include "views/elements.h"

namespace tailrace::server {
namespace {

constexpr int version = 1;

/// So that a typed array of any element can look straight at the bytes.
size_t aligned(size_t size) { return (size + 7) / 8 * 8; }

}  // namespace

Bundle::Bundle() { json_.begin_object().member("version", version); }

void Bundle::add(std::string_view name, ElementType type, std::initializer_list<uint64_t> shape,
                 Bytes data) {
  json_.key(name).begin_object().member("type", views::name_of(type));
  json_.key("shape").array(shape).member("offset", data_size_).end_object();
  arrays_.push_back(data);
  data_size_ += aligned(data.size());
}

std::string Bundle::finish() {
  json_.end_object();
  const size_t data_start = aligned(sizeof(uint32_t) + text_.size());
  const auto head_size = static_cast<uint32_t>(data_start - sizeof(uint32_t));
  std::string out;
  out.reserve(data_start + data_size_);
  append(out, to_text(std::as_bytes(std::span(&head_size, 1))), text_);
  out.resize(data_start, ' ');
  for (const Bytes array : arrays_) {
    out += to_text(array);
    out.resize(aligned(out.size()));
  }
  return out;
}

}  // namespace tailrace::server
