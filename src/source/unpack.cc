#include "source/unpack.h"

#include <algorithm>
#include <numeric>

#include "mcap/codec.h"
#include "mcap/compression.h"

namespace tailrace::source {
namespace {

/// A message's place in its file is its top-level record's offset, then its index in that record.
/// So it is the same however the file is cut into blocks.
constexpr int index_bits = 24;

template <typename T>
void permute(std::vector<T>& items, const std::vector<size_t>& order) {
  if (items.empty()) return;
  std::vector<T> sorted;
  sorted.reserve(order.size());
  for (const size_t index : order) sorted.push_back(items[index]);
  items = std::move(sorted);
}

void sort_by_rank(Group& group) {
  if (!group.matches.empty()) group.matches.resize(group.rows.size());
  if (std::ranges::is_sorted(group.rows, {}, &store::Row::rank)) return;
  std::vector<size_t> order(group.rows.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, [&](size_t index) { return group.rows[index].rank(); });
  permute(group.rows, order);
  permute(group.matches, order);
}

class Unpacker {
 public:
  Unpacker(Provenance provenance, ChannelTable& channels, RunTable& runs)
      : provenance_(provenance), channels_(channels), runs_(runs) {}

  Unpacked run(Buffer records) && {
    mcap::RecordCursor cursor(records.bytes(), provenance_.offset);
    uint64_t offset = provenance_.offset;
    for (mcap::Record record; cursor.next(record); offset = record.end()) {
      arrival_ = record.offset << index_bits;
      if (record.opcode == mcap::Opcode::chunk) {
        note(record.offset, "skipped the chunk", add_chunk(record.body));
      } else {
        points_into_records_ |= record.opcode == mcap::Opcode::message;
        note(record.offset, "skipped the record", add_record(record));
      }
    }
    if (!cursor.exhausted()) note(offset, "skipped the data", damaged("its length is wrong"));
    if (points_into_records_) out_.buffers.push_back(std::move(records));
    for (auto& [key, group] : out_.groups) sort_by_rank(group);
    out_.runs = runs_.end_block();
    return std::move(out_);
  }

 private:
  struct Target {
    const Binding* binding = nullptr;
    Group* group = nullptr;
  };

  void note(uint64_t offset, std::string_view what, const Status& status) {
    if (!status.ok())
      out_.faults.push_back(concat(what, " at byte ", offset, ": ", status.message()));
  }

  Status add_chunk(Bytes body) {
    TR_ASSIGN(const auto chunk, mcap::parse<mcap::Chunk>(body));
    Buffer scratch;
    TR_ASSIGN(const Bytes content, mcap::unpack(chunk, scratch));
    points_into_records_ |= scratch.empty();
    out_.buffers.push_back(std::move(scratch));

    const uint64_t offset = arrival_ >> index_bits;
    mcap::RecordCursor cursor(content);
    for (mcap::Record record; cursor.next(record);) {
      note(offset, "skipped a record in the chunk", add_record(record));
    }
    if (!cursor.exhausted()) {
      note(offset, "skipped the end of the chunk", damaged("a record's length is wrong"));
    }
    return {};
  }

  Status add_record(const mcap::Record& record) {
    if (record.opcode == mcap::Opcode::message) [[likely]] {
      mcap::Message message;
      if (!mcap::parse_into(message, record.body)) return damaged("the message is malformed");
      return add_message(message);
    }
    if (record.opcode == mcap::Opcode::schema) {
      TR_ASSIGN(auto schema, mcap::parse<mcap::Schema>(record.body));
      channels_.add(std::move(schema));
    } else if (record.opcode == mcap::Opcode::channel) {
      TR_ASSIGN(const auto channel, mcap::parse<mcap::Channel>(record.body));
      channels_.add(channel);
    }
    return record.opcode == mcap::Opcode::none ? damaged("its opcode is 0") : Status();
  }

  const Target& target_of(uint16_t channel_id) {
    if (channel_id >= targets_.size()) targets_.resize(channel_id + 1);
    Target& target = targets_[channel_id];
    if (target.binding == nullptr) {
      target.binding = channels_.find(channel_id);
      if (target.binding && target.binding->channel) {
        target.group = &out_.groups[{target.binding->channel, target.binding->role()}];
      }
    }
    return target;
  }

  Status add_message(const mcap::Message& message) {
    const uint64_t arrival = arrival_++;
    const auto& [binding, group] = target_of(message.channel_id);
    if (binding == nullptr) return damaged("no channel has the id ", message.channel_id);
    const std::optional<mcap::ChannelTag>& tag = binding->tag;
    if (tag && tag->role == mcap::Role::runs) return add_runs(tag->writer, message.data);

    const auto log_time = static_cast<Time>(message.log_time);
    group->rows.push_back({.id = {log_time, provenance_.origin, arrival},
                           .log_time = log_time,
                           .publish_time = static_cast<Time>(message.publish_time),
                           .sequence = message.sequence,
                           .arrival = arrival,
                           .payload = message.data});
    if (tag) apply_profile(*tag, *group);
    return {};
  }

  Status add_runs(uint64_t writer, Bytes payload) {
    TR_ASSIGN(auto runs, mcap::decode_runs(payload));
    for (mcap::Run& run : runs) runs_.add(writer, std::move(run));
    return {};
  }

  /// Gives the group's last row what our own files store beside a message.
  void apply_profile(const mcap::ChannelTag& tag, Group& group) {
    store::Row& row = group.rows.back();
    const RunTable::Match match = runs_.match(tag, static_cast<uint32_t>(row.sequence));
    uint64_t order_offset = 0;
    if (const mcap::Run* run = match.run) {
      row.sequence = run->first_sequence + match.index;
      if (run->copy) row.log_time = run->log_time.at(match.index);
      if (run->fields) row.written = &*run->fields;
      order_offset = run->order.at(match.index);
      group.matches.resize(group.rows.size());
      group.matches.back() = match;
    }
    row.id = {static_cast<Time>(order_offset + row.log_time), tag.writer, row.sequence};
  }

  Provenance provenance_;
  ChannelTable& channels_;
  RunTable& runs_;
  Unpacked out_;
  std::vector<Target> targets_;  ///< By channel id. Spares each message the table's lock.
  uint64_t arrival_ = 0;
  bool points_into_records_ = false;
};

}  // namespace

size_t Unpacked::bytes() const {
  size_t total = 0;
  for (const Buffer& buffer : buffers) total += buffer.size();
  for (const auto& [key, group] : groups) {
    total += group.rows.capacity() * sizeof(store::Row) +
             group.matches.capacity() * sizeof(RunTable::Match);
  }
  return total;
}

Unpacked unpack(Buffer records, Provenance provenance, ChannelTable& channels, RunTable& runs) {
  return Unpacker(provenance, channels, runs).run(std::move(records));
}

}  // namespace tailrace::source
