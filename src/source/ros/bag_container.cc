#include "source/ros/bag_container.h"

#include "mcap/expansion.h"
#include "source/ros/bag_record.h"
#include "source/ros/compression.h"

namespace tailrace::source::ros {
namespace {

/// The head of the first record, all of which is there unless it is a plain chunk.
Result<BagHead> first_head(Bytes records) {
  TR_ASSIGN(const std::optional<BagHead> head, parse_head(records));
  if (head && (head->is_plain_chunk() || head->record_size() <= records.size())) return *head;
  return damaged("its length is wrong");
}

Status add_record(const BagHead& head, Bytes data, uint64_t position, Extract& out) {
  if (head.op == Op::message) {
    TR_ASSIGN(const uint16_t id, connection_id(head));
    TR_ASSIGN(const Time time, head.fields.time("time"));
    out.add(position, id, time, data);
  } else if (head.op == Op::connection) {
    TR_ASSIGN(Declaration declared, parse_connection(head, data));
    out.declarations.push_back(std::move(declared));
  }
  return {};
}

void note(Extract& out, std::string_view what, uint64_t offset, const Status& status) {
  if (status.ok()) return;
  out.faults.push_back(concat("skipped ", what, " at byte ", offset, ": ", status.message()));
}

Status add_compressed(const BagHead& chunk, Bytes data, uint64_t offset, Extract& out) {
  if (out.payloads.size() > mcap::max_gathered_size) {
    return damaged("the chunks that the index puts before it are above the limit of ",
                   mcap::max_gathered_size, " bytes");
  }
  TR_ASSIGN(const Buffer content,
            decompress_chunk(chunk.fields.text("compression"), data, chunk.content_size()));
  uint64_t position = offset << index_bits;
  const uint64_t most = mcap::max_records_in(data.size());
  for (Bytes rest = content.bytes(); !rest.empty();) {
    if (position - (offset << index_bits) == most) {
      return damaged("it has more records than the limit of ", most, " for its size");
    }
    TR_ASSIGN(const BagHead head, first_head(rest));
    if (head.op == Op::chunk) return damaged("it holds another chunk");
    note(out, "a record in the chunk", offset,
         add_record(head, rest.subspan(head.size, head.data_size), position++, out));
    rest = rest.subspan(head.record_size());
  }
  return {};
}

}  // namespace

Result<Extract> BagContainer::extract(uint64_t begin, uint64_t end) const {
  TR_ASSIGN(const Buffer records, file_->read(begin, end - begin));
  Extract out;
  uint64_t chunk_end = 0;  // Of the plain chunk that was entered last.
  for (uint64_t offset = begin; offset < end;) {
    const uint64_t limit = offset < chunk_end ? std::min(chunk_end, end) : end;
    const Bytes rest = records.bytes().subspan(offset - begin, limit - offset);
    const Result<BagHead> head = first_head(rest);
    if (!head.ok()) {
      note(out, count_of(rest.size(), "byte") + " from the record", offset, head.status());
      offset = limit;
    } else if (head->is_plain_chunk()) {
      chunk_end = offset + head->record_size();
      offset += head->size;
    } else {
      const Bytes data = rest.subspan(head->size, head->data_size);
      if (head->op == Op::chunk) {
        note(out, "the chunk", offset, add_compressed(*head, data, offset, out));
      } else {
        note(out, "the record", offset, add_record(*head, data, offset << index_bits, out));
      }
      offset += head->record_size();
    }
  }
  return out;
}

}  // namespace tailrace::source::ros
