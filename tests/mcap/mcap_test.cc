#include <gtest/gtest.h>

#include <algorithm>

#include "mcap/codec.h"
#include "mcap/profile_writer.h"
#include "mcap/scanner.h"
#include "mcap/summary.h"
#include "support/expect.h"

namespace tailrace::mcap {
namespace {

using test::ok;

/// A file in a string, on a disk with room for `capacity` bytes.
class StringFile final : public ScratchFile {
 public:
  explicit StringFile(std::string& content, size_t capacity = SIZE_MAX)
      : content_(content), capacity_(capacity) {}

  Result<uint64_t> size() const override { return content_.size(); }
  Result<size_t> read_at(uint64_t offset, std::span<std::byte> out) const override {
    if (offset > content_.size()) return size_t{0};
    return content_.copy(reinterpret_cast<char*>(out.data()), out.size(), offset);
  }
  Result<size_t> write_some(Bytes bytes) override {
    const size_t count = std::min(bytes.size(), capacity_ - content_.size());
    if (count == 0) return Status(StatusCode::io_error, "disk full");
    content_ += to_text(bytes.first(count));
    return count;
  }
  void punch_hole(uint64_t /*offset*/, uint64_t /*count*/) override {}
  Status sync() override { return {}; }
  Status close() override { return {}; }

 private:
  std::string& content_;
  size_t capacity_;
};

Status write_sample(std::string& content, Compression compression, size_t capacity = SIZE_MAX) {
  Writer writer(std::make_unique<StringFile>(content, capacity), {{}, compression, 100});
  TR_ASSIGN(const uint16_t channel, writer.add(Channel{.topic = "/a"}));
  for (uint32_t n = 0; n < 9; ++n)
    TR_TRY(writer.write(Message{channel, n, n, n, {to_bytes("payload")}}));
  TR_TRY(writer.write(Attachment{.name = "note", .data = {to_bytes("text")}}));
  return writer.close();
}

std::string sample(Compression compression) {
  std::string content;
  EXPECT_TRUE(ok(write_sample(content, compression)));
  return content;
}

struct Seen {
  Opcode opcode;
  uint64_t offset;
  uint64_t end;
  bool operator==(const Seen&) const = default;
};

std::vector<Seen> read_available(Scanner& scanner) {
  std::vector<Seen> seen;
  while (true) {
    const auto next = scanner.next();
    EXPECT_TRUE(ok(next.status()));
    const std::optional<Record> record = next.ok() ? *next : std::nullopt;
    if (!record) return seen;
    seen.push_back({record->opcode, record->offset, record->end()});
  }
}

std::vector<Seen> read_all(std::string content) {
  Scanner scanner(std::make_shared<StringFile>(content));
  return read_available(scanner);
}

std::vector<Seen> chunks_ending_by(std::vector<Seen> records, uint64_t end) {
  std::erase_if(records, [&](const Seen& r) { return r.opcode != Opcode::chunk || r.end > end; });
  return records;
}

class EachCompression : public testing::TestWithParam<Compression> {};
INSTANTIATE_TEST_SUITE_P(Mcap, EachCompression,
                         testing::Values(Compression::none, Compression::lz4, Compression::zstd),
                         [](const auto& each) { return concat("with_", name_of(each.param)); });

TEST_P(EachCompression, ByteByByteEqualsAllAtOnce) {
  const std::string whole = sample(GetParam()) + sample(GetParam());
  std::string growing;
  Scanner scanner(std::make_shared<StringFile>(growing));
  std::vector<Seen> seen;
  for (const char byte : whole) {
    growing += byte;
    std::ranges::copy(read_available(scanner), std::back_inserter(seen));
  }
  EXPECT_EQ(seen, read_all(whole));
  EXPECT_EQ(std::ranges::count(seen, Opcode::footer, &Seen::opcode), 2);
  EXPECT_TRUE(scanner.between_files());
}

TEST_P(EachCompression, ACutAtAnyByteKeepsEveryWholeChunk) {
  const std::string whole = sample(GetParam());
  const std::vector<Seen> records = read_all(whole);
  ASSERT_EQ(chunks_ending_by(records, whole.size()).size(), 3);
  for (size_t cut = 0; cut < whole.size(); ++cut) {
    const std::string part = whole.substr(0, cut);
    EXPECT_EQ(chunks_ending_by(read_all(part), SIZE_MAX), chunks_ending_by(records, cut)) << cut;
    // Zeros that stand in for zeros make a chunk whole.
    const size_t intact = whole.find_first_not_of('\0', cut);
    EXPECT_EQ(chunks_ending_by(read_all(part + std::string(5000, '\0')), SIZE_MAX),
              chunks_ending_by(records, intact))
        << cut;
  }
}

TEST_P(EachCompression, AFullDiskAtAnyByteReachesTheCaller) {
  for (size_t capacity = 0; capacity < sample(GetParam()).size(); capacity += 7) {
    std::string content;
    EXPECT_EQ(write_sample(content, GetParam(), capacity).message(), "disk full") << capacity;
  }
}

TEST(Scanner, WaitsForAChunkHeaderToBePatched) {
  const std::string whole = sample(Compression::zstd);
  const Seen chunk = chunks_ending_by(read_all(whole), SIZE_MAX)[0];
  // The record's length, the uncompressed size with the CRC, and the compressed size.
  const std::vector<std::pair<size_t, size_t>> fields = {{1, 8}, {25, 12}, {45, 8}};
  std::string growing = whole.substr(0, chunk.end);
  for (const auto& [at, size] : fields) growing.replace(chunk.offset + at, size, size, '\xff');

  Scanner scanner(std::make_shared<StringFile>(growing));
  for (const auto& [at, size] : fields) {
    EXPECT_TRUE(chunks_ending_by(read_available(scanner), SIZE_MAX).empty());
    growing.replace(chunk.offset + at, size, whole, chunk.offset + at, size);
  }
  EXPECT_EQ(read_available(scanner), std::vector{chunk});
}

TEST(Summary, CountsMessagesFromTheIndexAlone) {
  std::string content = sample(Compression::zstd);
  const Summary summary = read_summary(StringFile(content)).value_or(Summary());
  ASSERT_EQ(summary.groups.size(), 3);
  EXPECT_EQ(summary.groups[1].counts.at(0).messages, 3);
  EXPECT_EQ(summary.groups[1].counts.at(0).start_time, 3);
  EXPECT_EQ(summary.attachments.at(0).name, "note");
}

TEST(Summary, GathersSmallChunksAcrossItsWindows) {
  constexpr uint32_t chunks = 10'000;
  std::string content;
  Writer writer(std::make_unique<StringFile>(content), {{}, Compression::none, 1});
  const std::string larger_than_a_window(300'000, 's');
  ASSERT_TRUE(writer.add(Schema{.encoding = "text", .data = larger_than_a_window}).ok());
  const uint16_t channel = *writer.add(Channel{.topic = "/a"});
  for (uint32_t n = 0; n < chunks; ++n) ASSERT_TRUE(ok(writer.write(Message{channel, n, n, n})));
  const uint64_t chunk_size = writer.last_chunk().uncompressed_size;
  ASSERT_TRUE(ok(writer.close()));

  const Summary summary = read_summary(StringFile(content), 1000 * chunk_size).value_or(Summary());
  ASSERT_EQ(summary.groups.size(), 10);
  const auto [id, messages, start_time, end_time] = summary.groups[3].counts.at(0);
  EXPECT_EQ(std::tie(messages, start_time, end_time), std::tuple(1000, 3000, 3999));
  EXPECT_EQ(summary.schemas.at(0).data, larger_than_a_window);
}

TEST(Summary, IsRefusedIfAnyOfItsBytesIsWrong) {
  const std::string whole = sample(Compression::zstd);
  const std::vector<Seen> records = read_all(whole);
  const auto data_end = std::ranges::find(records, Opcode::data_end, &Seen::opcode);
  for (size_t at = data_end->end; at < whole.size(); ++at) {
    std::string content = whole;
    content[at] = static_cast<char>(content[at] ^ 0x10);
    EXPECT_FALSE(read_summary(StringFile(content))) << at;
  }
}

TEST(Series, HoldsAnyIntegersAndStoresACounterInFourBytes) {
  test::Random random(1);
  std::vector<int64_t> values = {0, INT64_MAX, INT64_MIN, -1};
  while (values.size() < 1000) values.push_back(values.back() + random.below(3) - 1);
  Series written;
  for (const int64_t value : values) written.push(value);
  Series read;
  ASSERT_TRUE(read.decode(written.encode().bytes()));
  for (size_t i = 0; i < values.size(); ++i) ASSERT_EQ(read.at(i), values[i]);

  Series counter;
  for (int64_t n = 1; n <= 100'000; ++n) counter.push(n);
  EXPECT_EQ(counter.encode().size(), 4);
}

/// The runs in a file of rows with these sequence numbers, each logged at its call's time.
std::vector<Run> runs_written_for(std::initializer_list<uint64_t> sequences) {
  std::string content;
  auto writer = ProfileWriter::open(std::make_unique<StringFile>(content),
                                    {.compression = Compression::none});
  const ChannelSpec channel{.number = 1, .topic = "/a"};
  for (const uint64_t sequence : sequences)
    EXPECT_TRUE(ok(writer->write({&channel, sequence, 5, 5, 5})));
  EXPECT_TRUE(ok(writer->close()));

  const Seen place = chunks_ending_by(read_all(content), SIZE_MAX).at(0);
  const Chunk chunk = *parse<Chunk>(to_bytes(content).subspan(place.offset + record_prefix_size));
  Record first;
  RecordCursor(chunk.records).next(first);
  const Message message = *parse<Message>(first.body);
  return message.channel_id == 1 ? std::vector<Run>() : *decode_runs(message.data);
}

TEST(ProfileWriter, WritesNoRunThatAReaderWouldAssume) {
  EXPECT_TRUE(runs_written_for({0, 1, 2}).empty());
}

TEST(ProfileWriter, KeepsSequenceNumbersPastTheirWrap) {
  constexpr uint64_t wrap = uint64_t{1} << 32;
  const auto runs = runs_written_for({wrap - 1, wrap, wrap + 1});
  ASSERT_EQ(runs.size(), 1);
  EXPECT_EQ(runs[0].first_sequence, wrap);
  EXPECT_EQ(runs[0].count, 2);
}

}  // namespace
}  // namespace tailrace::mcap
