#include "mcap/span_index.h"

#include <gtest/gtest.h>

#include "base/protobuf_wire.h"
#include "base/text.h"

namespace tailrace::mcap {
namespace {

/// The entries of a span as text, or "malformed".
std::string spell(Bytes span) {
  SpanEntries entries;
  if (!EncodedSpan{.encoded = span}.list(entries)) return "malformed";
  std::string text;
  for (const auto& [id, timeline, kind, range] : entries.bounds) {
    text += concat(id, ' ', timeline, ' ', static_cast<int>(kind), ' ', range.min, ' ', range.max);
  }
  for (const auto& [id, range] : entries.identities) {
    text += concat(';', id, ' ', range.stream.writer, ' ', range.stream.channel, ' ', range.first,
                   ' ', range.last);
  }
  return text;
}

std::string spell_entry(uint32_t field, const std::string& entry) {
  return spell(wire::Writer().text(field, entry).encoded());
}

Buffer sample() {
  Span span{40, 90, 1000};
  span.bounds[300] = {{"frame", TimelineKind::timestamp, {min_time, 70'000}}};
  span.identities[300].insert({{UINT64_MAX, 4}, 0, uint64_t{1} << 40});
  return encode_spans({&span, 1});
}

TEST(SpanIndex, GivesBackWhatWasEncoded) {
  const Buffer index = sample();
  const std::vector<EncodedSpan> spans = find_spans(index.bytes(), nullptr);
  ASSERT_EQ(spans.size(), 1);
  EXPECT_EQ(concat(spans[0].offset, ' ', spans[0].end, ' ', spans[0].uncompressed_size),
            "40 90 1000");
  EXPECT_EQ(spell(spans[0].encoded),
            concat("300 frame ", static_cast<int>(TimelineKind::timestamp), ' ', min_time,
                   " 70000;300 ", UINT64_MAX, " 4 0 ", uint64_t{1} << 40));
}

TEST(SpanIndex, AnEntryMeansTheSameInAnyLayout) {
  // A field that is not known, put first, keeps an entry from being read in our writer's order.
  const std::string unknown(to_text(wire::Writer().integer(9, 1).encoded()));
  const Buffer index = sample();
  int entries = 0;
  wire::Reader reader(find_spans(index.bytes(), nullptr).at(0).encoded);
  for (wire::Field field; reader.next(field);) {
    if (field.type != wire::Type::bytes) continue;
    ++entries;
    const std::string sound(to_text(field.bytes));
    std::vector<std::string> variants = {sound, sound + unknown};
    for (size_t at = 0; at < sound.size(); ++at) {
      variants.push_back(sound.substr(0, at));
      variants.push_back(sound.substr(at));
      for (int bit = 0; bit < 8; ++bit) {
        variants.emplace_back(sound)[at] = static_cast<char>(sound[at] ^ 1 << bit);
      }
    }
    for (const std::string& entry : variants) {
      ASSERT_EQ(spell_entry(field.number, entry), spell_entry(field.number, unknown + entry));
    }
  }
  EXPECT_EQ(entries, 2);
}

}  // namespace
}  // namespace tailrace::mcap
