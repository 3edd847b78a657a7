#include "source/ros/bag_index.h"

#include <algorithm>
#include <array>
#include <set>

#include "source/ros/bag_record.h"

namespace tailrace::source::ros {
namespace {

using mcap::ChunkGroup;
using Count = ChunkGroup::ChannelCount;

class IndexReader {
 public:
  IndexReader(const InputFile& file, const BagHeader& header, uint64_t group_size)
      : file_(file), header_(header), group_size_(group_size), offset_(header.index_offset) {}

  Result<BagIndex> read() && {
    TR_ASSIGN(file_size_, file_.size());
    if (offset_ < header_.end || offset_ > file_size_) return damaged("it has no index");
    for (uint32_t i = 0; i < header_.connections; ++i) TR_TRY(read_connection());
    // A chunk ends where the next one begins, so each is added one step late.
    ChunkGroup chunk{.offset = header_.end};
    for (uint32_t i = 0; i < header_.chunks; ++i) {
      TR_ASSIGN(ChunkGroup next, read_chunk_info());
      if (i == 0 && next.offset != header_.end) return damaged("it leaves out the first chunk");
      if (i > 0) TR_TRY(add(std::move(chunk), next.offset));
      chunk = std::move(next);
    }
    if (header_.chunks > 0) {
      TR_TRY(add(std::move(chunk), header_.index_offset));
    } else if (header_.index_offset != header_.end) {
      return damaged("it lists no chunk");
    }
    if (offset_ != file_size_) return damaged("more follows it");
    index_.end = offset_;
    return std::move(index_);
  }

 private:
  /// Leaves its data in data_.
  Result<BagHead> read_record(Op op) {
    TR_ASSIGN(const std::optional<BagHead> head, read_head(file_, offset_, scratch_));
    if (!head || head->op != op || offset_ + head->record_size() > file_size_) {
      return damaged("a record is missing");
    }
    TR_ASSIGN(data_, file_.read(offset_ + head->size, head->data_size));
    offset_ += head->record_size();
    return *head;
  }

  Status read_connection() {
    TR_ASSIGN(const BagHead head, read_record(Op::connection));
    TR_ASSIGN(Declaration declared, parse_connection(head, data_.bytes()));
    if (!ids_.insert(declared.channel.id).second) return damaged("a connection comes twice");
    index_.connections.push_back(std::move(declared));
    return {};
  }

  Result<ChunkGroup> read_chunk_info() {
    TR_ASSIGN(const BagHead head, read_record(Op::chunk_info));
    ChunkGroup chunk;
    TR_ASSIGN(chunk.offset, head.fields.number<uint64_t>("chunk_pos"));
    TR_ASSIGN(const Time start, head.fields.time("start_time"));
    TR_ASSIGN(const Time end, head.fields.time("end_time"));
    using Entry = std::array<uint32_t, 2>;
    if (data_.size() % sizeof(Entry) != 0) return damaged("a chunk's counts are malformed");
    for (size_t at = 0; at < data_.size(); at += sizeof(Entry)) {
      const auto [id, messages] = load<Entry>(&data_.bytes()[at]);
      if (messages == 0) continue;
      if (!ids_.contains(id) || start > end) return damaged("a chunk's counts are wrong");
      include(chunk, {static_cast<uint16_t>(id), messages, static_cast<uint64_t>(start),
                      static_cast<uint64_t>(end)});
    }
    return chunk;
  }

  Status add(ChunkGroup chunk, uint64_t end) {
    if (end <= chunk.offset || end > header_.index_offset)
      return damaged("chunks are out of order");
    chunk.records_end = chunk.end = end;
    // Only a chunk's own head tells how far it unpacks, and a large one is not worth the seek.
    chunk.uncompressed_size = group_size_;
    if (end - chunk.offset < group_size_ / 8) {
      const auto head = read_head(file_, chunk.offset, head_scratch_);
      if (const std::optional<BagHead> found = head.ok() ? *head : std::nullopt) {
        chunk.uncompressed_size = std::max(found->content_size(), end - chunk.offset);
      }
    }
    std::vector<ChunkGroup>& groups = index_.groups;
    if (groups.empty() || groups.back().uncompressed_size + chunk.uncompressed_size > group_size_) {
      groups.push_back(std::move(chunk));
      return {};
    }
    groups.back().records_end = groups.back().end = end;
    groups.back().uncompressed_size += chunk.uncompressed_size;
    for (const Count& count : chunk.counts) include(groups.back(), count);
    return {};
  }

  const InputFile& file_;
  const BagHeader& header_;
  uint64_t group_size_;
  uint64_t offset_;
  uint64_t file_size_ = 0;
  Buffer scratch_;
  Buffer head_scratch_;
  Buffer data_;
  std::set<uint32_t> ids_;
  BagIndex index_;
};

Status check_version(const InputFile& file) {
  std::array<std::byte, bag_magic.size()> start{};
  TR_ASSIGN(const size_t size, file.read_at(0, start));
  const std::string_view line = to_text(Bytes(start).first(size));
  if (bag_magic.starts_with(line)) return {};
  if (line.ends_with('\r')) {
    return damaged("damaged by line-ending conversion: copy the original again as binary");
  }
  return unsupported("it begins with '", printable(line.substr(0, line.find('\n'))),
                     "', and Tailrace reads ROS 1 bags of version 2.0: convert it with rosbag fix");
}

}  // namespace

Result<std::optional<BagHeader>> read_bag_header(const InputFile& file) {
  TR_TRY(check_version(file));
  Buffer scratch;
  const Status malformed = damaged("the header of this ROS 1 bag is malformed");
  const auto read = read_head(file, bag_magic.size(), scratch);
  if (!read.ok()) return read.status().code() == StatusCode::damaged ? malformed : read.status();
  const std::optional<BagHead>& head = *read;
  if (!head) return std::nullopt;
  const std::string_view encryptor = head->fields.text("encryptor");
  if (!encryptor.empty() && encryptor != "rosbag/NoEncryptor") {
    return unsupported("this ROS 1 bag is encrypted: decrypt it with rosbag decrypt");
  }
  const auto index_offset = head->fields.number<uint64_t>("index_pos");
  const auto connections = head->fields.number<uint32_t>("conn_count");
  const auto chunks = head->fields.number<uint32_t>("chunk_count");
  if (head->op != Op::bag_header || !index_offset.ok() || !connections.ok() || !chunks.ok()) {
    return malformed;
  }
  return BagHeader{bag_magic.size() + head->record_size(), *index_offset, *connections, *chunks};
}

Result<BagIndex> read_bag_index(const InputFile& file, const BagHeader& header,
                                uint64_t group_size) {
  return IndexReader(file, header, group_size).read();
}

}  // namespace tailrace::source::ros
