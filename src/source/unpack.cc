#include "source/unpack.h"

#include <algorithm>
#include <numeric>

#include "mcap/codec.h"
#include "mcap/compression.h"
#include "mcap/expansion.h"
#include "mcap/framing.h"
#include "mcap/side_channel.h"
#include "source/ros/compression.h"

namespace tailrace::source {
namespace {

template <typename T>
void permute(std::vector<T>& items, const std::vector<size_t>& order) {
  if (items.empty()) return;
  std::vector<T> sorted;
  sorted.reserve(order.size());
  for (const size_t index : order) sorted.push_back(items[index]);
  items = std::move(sorted);
}

/// Leaves the rows at these indexes, in this order.
void select(Group& group, const std::vector<size_t>& order) {
  permute(group.rows, order);
  permute(group.places, order);
  permute(group.matches, order);
}

void sort_by_rank(Group& group) {
  if (!group.matches.empty()) group.matches.resize(group.rows.size());
  const auto ranks_lower = [](const store::Row& a, const store::Row& b) {
    return a.log_time <= b.log_time && a.rank() < b.rank();
  };
  if (std::ranges::is_sorted(group.rows, ranks_lower)) return;
  std::vector<size_t> order(group.rows.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, [&](size_t index) { return group.rows[index].rank(); });
  select(group, order);
}

Status check_record_count(Bytes content, uint64_t packed_size) {
  const uint64_t most = mcap::max_records_in(packed_size);
  if (content.size() / mcap::record_prefix_size <= most) return {};
  uint64_t count = 0;
  mcap::RecordCursor cursor(content);
  for (mcap::Record record; cursor.next(record);) {
    if (++count > most)
      return damaged("it has more records than the limit of ", most, " for its size");
  }
  return {};
}

class Unpacker {
 public:
  Unpacker(Provenance provenance, ChannelTable& channels, RunTable& runs)
      : provenance_(provenance), channels_(channels), runs_(runs) {}

  void use_one_group(Unpacked spare, Rows rows) {
    is_plain_ = rows == Rows::unless_plain && runs_.empty();
    out_.plain = PlainMessages(provenance_.origin);
    out_.groups = std::move(spare.groups);
    only_group_ = &out_.groups[{nullptr, mcap::Role::temporal}];
    only_group_->rows.clear();
    only_group_->places.clear();
    only_group_->matches.clear();
    if (!spare.buffers.empty()) spare_buffer_ = std::move(spare.buffers.front());
    spare_buffer_.clear();
  }

  Unpacked run(Buffer records) && {
    const uint64_t start = provenance_.offset;
    uint64_t offset = start;
    for (const mcap::Gap& gap : mcap::find_gaps(records.bytes(), start)) {
      add_records(records.bytes().subspan(offset - start, gap.begin - offset), offset);
      out_.faults.push_back(gap.describe());
      offset = gap.end;
    }
    add_records(records.bytes().subspan(offset - start), offset);
    if (points_into_records_) {
      out_.buffers.push_back(std::move(records));
    } else if (only_group_) {
      out_.input = std::move(records);
    }
    return finish();
  }

  Unpacked run(Extract extract) && {
    out_.faults = std::move(extract.faults);
    for (Declaration& declaration : extract.declarations) channels_.add(std::move(declaration));
    Bytes rest = extract.payloads.bytes();
    for (const auto& [position, channel_id, time, size] : extract.messages) {
      arrival_ = position;
      const auto stamp = static_cast<uint64_t>(time);
      const Status added = add_message({channel_id, 0, stamp, stamp, {rest.first(size)}});
      if (!added.ok()) {
        out_.faults.push_back(
            concat("skipped the message of ", format_timestamp(time), ": ", added.message()));
      }
      rest = rest.subspan(size);
    }
    out_.buffers.push_back(std::move(extract.payloads));
    return finish();
  }

 private:
  Unpacked finish() {
    // A group is made before its first message is known to be sound.
    std::erase_if(out_.groups, [](const auto& entry) { return entry.second.rows.empty(); });
    for (auto& [key, group] : out_.groups) sort_by_rank(group);
    for (auto& [id, next] : out_.next_ordinals) next = targets_[id].next_ordinal;
    out_.runs = runs_.end_block();
    return std::move(out_);
  }

  struct Target {
    const Binding* binding = nullptr;
    Group* group = nullptr;
    uint64_t next_ordinal = 0;
    bool is_cdr = false;
  };

  void note(uint64_t offset, std::string_view what, const Status& status) {
    if (!status.ok())
      out_.faults.push_back(concat(what, " at byte ", offset, ": ", status.message()));
  }

  /// Takes whole top-level records, which start a block or follow a gap.
  void add_records(Bytes records, uint64_t offset) {
    mcap::RecordCursor cursor(records, offset);
    bool chunk_was_skipped = true;
    for (mcap::Record record; cursor.next(record);) {
      const bool is_index = record.opcode == mcap::Opcode::message_index;
      if (record.opcode != mcap::Opcode::chunk && (!is_index || chunk_was_skipped)) make_rows();
      arrival_ = record.offset << index_bits;
      if (record.opcode == mcap::Opcode::chunk) {
        const Status added = add_chunk(record.body);
        chunk_was_skipped = !added.ok();
        if (chunk_was_skipped) {
          note(record.offset, "skipped the chunk",
               damaged(added.message(), " (", count_of(record.end() - record.offset, "byte"), ")"));
        }
      } else if (is_index && chunk_was_skipped) {
        count_skipped(record.body);
      } else {
        points_into_records_ |= record.opcode == mcap::Opcode::message;
        note(record.offset, "skipped the record", add_record(record));
      }
    }
    out_.ends_in_skipped_chunk = chunk_was_skipped;
  }

  Status add_chunk(Bytes body) {
    TR_ASSIGN(const auto chunk, mcap::parse<mcap::Chunk>(body));
    if (unpacked_size_ > mcap::max_gathered_size) {
      return damaged("the chunks that the index puts before it are above the limit of ",
                     mcap::max_gathered_size, " bytes");
    }
    Buffer scratch = std::move(spare_buffer_);
    TR_ASSIGN(const Bytes content, mcap::unpack(chunk, scratch));
    unpacked_size_ += content.size();
    TR_TRY(check_record_count(content, chunk.records.size()));
    points_into_records_ |= scratch.empty();
    out_.buffers.push_back(std::move(scratch));

    const PlainMessages::Stretch stretch{content, arrival_};
    if (is_plain_ && out_.plain.add(stretch, channels_)) return {};
    make_rows();
    add_rows(stretch);
    return {};
  }

  /// Of the chunks that were left plain, since the block as a whole is not.
  void make_rows() {
    if (!std::exchange(is_plain_, false)) return;
    const PlainMessages plain = std::exchange(out_.plain, {});
    for (const PlainMessages::Stretch& stretch : plain.stretches()) add_rows(stretch);
  }

  void add_rows(const PlainMessages::Stretch& chunk) {
    arrival_ = chunk.arrival;
    const uint64_t offset = arrival_ >> index_bits;
    mcap::RecordCursor cursor(chunk.records);
    for (mcap::Record record; cursor.next(record);) {
      if (add_if_ordinary(record)) [[likely]]
        continue;
      note(offset, "skipped a record in the chunk", add_record(record));
    }
    if (!cursor.exhausted()) {
      note(offset, "skipped the end of the chunk", damaged("a record's length is wrong"));
    }
  }

  /// Does what add_record() would for nearly all records, without building a Status for each.
  [[gnu::always_inline]] bool add_if_ordinary(const mcap::Record& record) {
    if (record.opcode != mcap::Opcode::message || record.body.size() < message_header_size) {
      return false;
    }
    prefetch_after(record.body);
    const mcap::Message message = read_message(record.body);
    if (message.channel_id >= targets_.size()) return false;
    Target& target = targets_[message.channel_id];
    if (target.group == nullptr || (target.is_cdr && ros::is_compressed(message.data)))
      return false;
    add_row(target, message, message.data, arrival_++, target.next_ordinal++);
    return true;
  }

  /// So that the later messages have the identities that they have in a sound copy of the file.
  void count_skipped(Bytes message_index) {
    mcap::MessageIndex index;
    if (!mcap::parse_into(index, message_index)) return;
    target_of(index.channel_id).next_ordinal +=
        index.entries.size() / sizeof(mcap::MessageIndex::Entry);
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

  Target& target_of(uint16_t channel_id) {
    if (channel_id >= targets_.size()) targets_.resize(channel_id + 1);
    Target& target = targets_[channel_id];
    if (target.binding == nullptr) {
      target.binding = channels_.find_or_recover(channel_id);
      if (target.binding && target.binding->channel) {
        target.group = only_group_
                           ? only_group_
                           : &out_.groups[{target.binding->channel, target.binding->role()}];
        target.is_cdr = target.binding->message_encoding == "cdr";
        target.next_ordinal = next_ordinal(provenance_.ordinals, channel_id);
        out_.next_ordinals.try_emplace(channel_id);
      }
    }
    return target;
  }

  Status add_message(const mcap::Message& message) {
    const uint64_t arrival = arrival_++;
    Target& target = target_of(message.channel_id);
    const Binding* binding = target.binding;
    if (binding == nullptr) return damaged("no channel has the id ", message.channel_id);
    const std::optional<mcap::ChannelTag>& tag = binding->tag;
    if (tag && tag->role == mcap::Role::runs) {
      return add_runs(tag->writer, mcap::unwrap_runs(message.data, binding->message_encoding));
    }

    const uint64_t ordinal = target.next_ordinal++;
    Bytes payload = message.data;
    if (target.is_cdr && ros::is_compressed(payload)) [[unlikely]] {
      if (expanded_size_ > mcap::max_record_size) {
        return damaged(
            "the compressed messages before it in its MiB of the file expand past the "
            "limit of ",
            mcap::max_record_size, " bytes");
      }
      TR_ASSIGN(Buffer plain, ros::decompress_message(payload));
      expanded_size_ += plain.size();
      payload = out_.buffers.emplace_back(std::move(plain)).bytes();
    }
    add_row(target, message, payload, arrival, ordinal);
    return {};
  }

  [[gnu::always_inline]] void add_row(const Target& target, const mcap::Message& message,
                                      Bytes payload, uint64_t arrival, uint64_t ordinal) {
    Group& group = *target.group;
    // In place and whole: zeroing a row first, or copying one in, costs as much as all the rest.
    group.rows.emplace_back(plain_id(*target.binding, message, provenance_.origin, arrival),
                            static_cast<Time>(message.log_time),
                            static_cast<Time>(message.publish_time), message.sequence, arrival,
                            payload, nullptr, 0);
    group.places.emplace_back(target.binding, ordinal);
    if (target.binding->tag && !runs_.empty()) apply_profile(*target.binding->tag, message, group);
  }

  Status add_runs(uint64_t writer, Bytes payload) {
    TR_ASSIGN(auto runs, mcap::decode_runs(payload));
    for (mcap::Run& run : runs) runs_.add(writer, std::move(run));
    return {};
  }

  /// Gives the group's last row what our own files store beside a message.
  void apply_profile(const mcap::ChannelTag& tag, const mcap::Message& message, Group& group) {
    store::Row& row = group.rows.back();
    const RunTable::Match match = runs_.match(tag, message);
    const mcap::Run* run = match.run;
    if (run == nullptr) return;
    if (run->copy) row.log_time = run->log_time.at(match.index);
    if (run->fields) row.written = &*run->fields;
    row.key = run->keys.at(match.index);
    const auto order =
        static_cast<Time>(static_cast<uint64_t>(run->order.at(match.index)) + row.log_time);
    if (run->adoptions) {
      row.id = {order, static_cast<uint64_t>(run->adoptions->origins.at(match.index)),
                static_cast<uint64_t>(run->adoptions->positions.at(match.index))};
    } else {
      row.sequence = run->first_sequence + match.index;
      row.id = {order, tag.writer, row.sequence};
    }
    group.matches.resize(group.rows.size());
    group.matches.back() = match;
  }

  Provenance provenance_;
  ChannelTable& channels_;
  RunTable& runs_;
  Unpacked out_;
  std::vector<Target> targets_;  ///< By channel id. Spares each message the table's lock.
  Group* only_group_ = nullptr;
  Buffer spare_buffer_;
  uint64_t arrival_ = 0;
  uint64_t unpacked_size_ = 0;  ///< Of the chunks so far.
  uint64_t expanded_size_ = 0;  ///< Of the messages that were compressed one by one.
  bool points_into_records_ = false;
  bool is_plain_ = false;  ///< Whether the chunks so far are all in `out_.plain`.
};

}  // namespace

size_t Unpacked::bytes() const {
  size_t total = 0;
  for (const Buffer& buffer : buffers) total += buffer.size();
  for (const auto& [key, group] : groups) {
    total += group.rows.capacity() * sizeof(store::Row) +
             group.places.capacity() * sizeof(Group::Place) +
             group.matches.capacity() * sizeof(RunTable::Match);
  }
  for (const auto& run : runs.matched) total += run->bytes();
  return total;
}

Unpacked::Identities Unpacked::identities() const {
  Identities found;
  for (const auto& [key, group] : groups) {
    // Most groups are one range, which spares each row a search.
    std::optional<mcap::IdentityRange> range;
    for (size_t row = 0; row < group.rows.size(); ++row) {
      const std::optional<mcap::Identity> identity = group.message(row).identity();
      if (!identity) continue;
      ++found.count;
      const auto& [stream, sequence] = *identity;
      if (range && range->stream == stream && sequence > 0 && range->last == sequence - 1) {
        range->last = sequence;
        continue;
      }
      if (range) found.distinct.insert(*range);
      range = {stream, sequence, sequence};
    }
    if (range) found.distinct.insert(*range);
  }
  return found;
}

void Unpacked::keep_once(mcap::IdentitySet taken) {
  for (auto& [key, group] : groups) {
    std::vector<size_t> kept;
    for (size_t row = 0; row < group.rows.size(); ++row) {
      const std::optional<mcap::Identity> identity = group.message(row).identity();
      if (!identity || taken.insert(*identity)) kept.push_back(row);
    }
    if (kept.size() < group.rows.size()) select(group, kept);
  }
  std::erase_if(groups, [](const auto& entry) { return entry.second.rows.empty(); });
}

Unpacked unpack(BlockContent content, Provenance provenance, ChannelTable& channels,
                RunTable& runs) {
  return std::visit(
      [&](auto& held) { return Unpacker(provenance, channels, runs).run(std::move(held)); },
      content);
}

Unpacked unpack_as_one_group(BlockContent content, Provenance provenance, ChannelTable& channels,
                             RunTable& runs, Unpacked spare, Rows rows) {
  Unpacker unpacker(provenance, channels, runs);
  unpacker.use_one_group(std::move(spare), rows);
  return std::visit([&](auto& held) { return std::move(unpacker).run(std::move(held)); }, content);
}

}  // namespace tailrace::source
