#include "types/file_formats.h"

#include <algorithm>

namespace tailrace::detail {
namespace {

bool has_at(std::string_view file, size_t offset, std::string_view mark) {
  return offset <= file.size() && file.substr(offset).starts_with(mark);
}

/// The first box lists brands, of which any may be AVIF's.
bool is_avif(std::string_view file) {
  if (!has_at(file, 4, "ftyp")) return false;
  const std::string_view box = file.substr(0, static_cast<uint8_t>(file[3]));
  for (size_t offset = 8; offset < box.size(); offset += 4) {
    if (has_at(box, offset, "avif") || has_at(box, offset, "avis")) return true;
  }
  return false;
}

/// Binary STL has no mark, and its header may even start as text STL does. Its size gives it away.
bool is_binary_stl(Bytes file) {
  constexpr size_t count_offset = 80;
  constexpr size_t header_size = 84;
  constexpr uint64_t triangle_size = 50;
  return file.size() >= header_size &&
         file.size() - header_size == load<uint32_t>(&file[count_offset]) * triangle_size;
}

/// The first word after any byte order mark, blank lines and lines of comment.
std::string_view first_word(std::string_view text) {
  constexpr std::string_view blanks = " \t\r\n";
  const auto skip_to = [&](size_t place) { text.remove_prefix(std::min(place, text.size())); };
  if (text.starts_with("\xEF\xBB\xBF")) skip_to(3);
  skip_to(text.find_first_not_of(blanks));
  while (text.starts_with('#')) {
    skip_to(text.find('\n'));
    skip_to(text.find_first_not_of(blanks));
  }
  text = text.substr(0, 16);  // No keyword is longer, and compact JSON may be one huge word.
  return text.substr(0, text.find_first_of(blanks));
}

}  // namespace

std::string_view detect_image_format(Bytes contents) {
  const std::string_view file = to_text(contents);
  if (file.starts_with("\xFF\xD8\xFF")) return "jpeg";
  if (file.starts_with("\x89PNG\r\n\x1A\n")) return "png";
  if (file.starts_with("RIFF") && has_at(file, 8, "WEBP")) return "webp";
  return is_avif(file) ? "avif" : "";
}

std::string_view detect_model_media_type(Bytes contents) {
  constexpr auto obj_keywords =
      std::to_array<std::string_view>({"v", "vn", "vt", "o", "g", "s", "mtllib", "usemtl"});
  if (to_text(contents).starts_with("glTF")) return "model/gltf-binary";
  if (is_binary_stl(contents)) return "model/stl";
  const std::string_view word = first_word(to_text(contents));
  if (word.starts_with('{')) return "model/gltf+json";
  if (word == "solid") return "model/stl";
  return std::ranges::count(obj_keywords, word) > 0 ? "model/obj" : "";
}

bool looks_like_mp4(Bytes contents) { return has_at(to_text(contents), 4, "ftyp"); }

}  // namespace tailrace::detail
