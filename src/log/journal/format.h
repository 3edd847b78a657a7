#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>

#include "base/bytes.h"
#include "mcap/records.h"
#include "tailrace/timeline.h"

/// A crash journal's catalog. docs/journal.md is the specification, and log/frame.h has the rest.
namespace tailrace::detail::journal {

inline constexpr std::string_view magic = "\x89TRJNL\r\n";
inline constexpr uint32_t version = 1;
inline constexpr std::string_view name_ending = ".journal";

/// Begins the file. The catalog's first entry follows it.
struct Preamble {
  std::array<char, 8> magic;
  uint32_t version;
  uint32_t unused;
  uint64_t writer;
};

/// Says what an entry's number, word and body are.
enum class Kind : uint32_t {
  end = 0,
  jump,       ///< The word is the offset of the next entry, which is greater.
  recording,  ///< The body is its metadata record, as in MCAP.
  topic,      ///< Its number, and a Name.
  stream,     ///< Its number, its next sequence number, and a StreamBody.
  timeline,   ///< Its number, its TimelineKind, and a Name.
  field_set,  ///< Its number, and Names.
  ring,       ///< The binary logarithm of its capacity, and its offset.
  sink,       ///< The word is the id of its open file, or 0 for none. The body is a Filter.
};

/// Its body follows, padded to 8 bytes.
struct Entry {
  Kind kind;  ///< Stored last.
  uint32_t number;
  uint32_t size;
  uint32_t crc;
  uint64_t word;  ///< The one thing that may change later.

  static uint32_t crc_of(Kind kind, uint32_t number, Bytes body) {
    return crc32(body, number << 8 | static_cast<uint32_t>(kind));
  }
  static constexpr size_t footprint(size_t size) { return sizeof(Entry) + (size + 7) / 8 * 8; }
};

static_assert(sizeof(Preamble) == 24 && sizeof(Entry) == 24);

// Bodies are encoded as MCAP's records are. A set of names is a map whose values are empty.

struct Name {
  std::string text;

  static void visit(auto& r, auto&& f) { f(r.text); }
};

struct Names {
  mcap::KeyValues set;

  static void visit(auto& r, auto&& f) { f(r.set); }
};

struct StreamBody {
  mcap::Schema schema;
  mcap::Channel channel;  ///< With the profile's metadata.

  static void visit(auto& r, auto&& f) {
    mcap::Schema::visit(r.schema, f);
    mcap::Channel::visit(r.channel, f);
  }
};

/// As in SinkOptions.
struct Filter {
  mcap::KeyValues topics;
  mcap::KeyValues exclude;

  static void visit(auto& r, auto&& f) { f(r.topics, r.exclude); }
};

}  // namespace tailrace::detail::journal
