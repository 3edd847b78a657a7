#pragma once

#include <cstdint>
#include <string>

// Builds MP4 files box by box.

namespace tailrace::test {

inline std::string words(std::initializer_list<uint32_t> values) {
  std::string out;
  for (const uint32_t value : values) {
    for (const int shift : {24, 16, 8, 0}) out += static_cast<char>(value >> shift);
  }
  return out;
}

inline std::string box(const std::string& type, const std::string& body) {
  return words({static_cast<uint32_t>(body.size() + 8)}) + type + body;
}

/// A file whose track 1 counts in milliseconds, and by default has four frames, 10 apart.
struct Movie {
  std::string tables = box("stts", words({0, 1, 4, 10}));
  std::string edits;
  std::string fragments;
  std::string handler = "vide";

  std::string file() const {
    const std::string media = box("mdhd", words({0, 0, 0, 1000})) +
                              box("hdlr", words({0, 0}) + handler) +
                              box("minf", box("stbl", tables));
    const std::string track = box("tkhd", words({0, 0, 0, 1})) +
                              (edits.empty() ? "" : box("edts", box("elst", edits))) +
                              box("mdia", media);
    const std::string extensions = box("mvex", box("trex", words({0, 1, 1, 20, 0, 0})));
    return box("ftyp", "isom") +
           box("moov", box("mvhd", words({0, 0, 0, 1000})) + box("trak", track) +
                           (fragments.empty() ? "" : extensions)) +
           fragments;
  }
};

}  // namespace tailrace::test
