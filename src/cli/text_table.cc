#include "cli/text_table.h"

#include <algorithm>

namespace tailrace::cli {
namespace {

bool starts_character(char byte) { return (byte & 0xC0) != 0x80; }

size_t width_of(std::string_view text) { return std::ranges::count_if(text, starts_character); }

}  // namespace

void TextTable::fit(const Cells& cells) {
  for (size_t i = 0; i < cells.size(); ++i) widths_[i] = std::max(widths_[i], width_of(cells[i]));
}

std::string TextTable::line(const Cells& cells) const {
  std::string out;
  for (size_t i = 0; i < cells.size(); ++i) {
    const std::string padding(widths_[i] - std::min(widths_[i], width_of(cells[i])), ' ');
    out += alignments_[i] == Align::right ? padding + cells[i] : cells[i] + padding;
    out += "  ";
  }
  out.erase(out.find_last_not_of(' ') + 1);
  return out + '\n';
}

std::string TextTable::rule() const {
  Cells dashes;
  for (const size_t width : widths_) dashes.emplace_back(width, '-');
  return line(dashes);
}

std::string shorten(std::string text, size_t width) {
  if (width_of(text) <= width) return text;
  size_t characters = 0;
  const auto cut = std::ranges::find_if(
      text, [&](char byte) { return starts_character(byte) && ++characters == width; });
  text.erase(cut, text.end());
  return text + "…";
}

}  // namespace tailrace::cli
