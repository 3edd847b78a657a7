#include "mcap/resync.h"

#include <algorithm>

#include "base/protobuf_wire.h"
#include "mcap/codec.h"
#include "mcap/compression.h"

namespace tailrace::mcap {
namespace {

constexpr uint64_t stride = 2048;
/// A smaller record may be all there at the next look. A larger one is known by its head alone.
constexpr uint64_t longest_awaited = uint64_t{1} << 16;

bool may_be_in_chunk(Opcode opcode) {
  return opcode == Opcode::schema || opcode == Opcode::channel || opcode == Opcode::message;
}

/// Whether this many exact records come from there, or the file ends first.
bool records_follow(Probe& probe, uint64_t offset, int count) {
  for (; count > 0; --count) {
    const std::optional<Head> head = probe.head(offset);
    if (!head) return offset <= probe.size();
    if (!probe.is_exact(*head)) {
      return head->is_possible() ? head->is_known() && head->end() > probe.size()
                                 : probe.only_zeros_from(offset);
    }
    if (head->opcode == Opcode::footer || head->end() > probe.size()) return true;
    offset = head->end();
  }
  return true;
}

bool is_tail(Probe& probe, uint64_t offset) {
  const Bytes tail = probe.view(offset, tail_size);
  return tail.size() == tail_size && parse_tail(tail);
}

/// Whether what comes before these bytes gives their size, as a message, an attachment or a field
/// does for what it holds.
bool is_announced(Probe& probe, uint64_t start, uint64_t end) {
  constexpr uint64_t message_head_size = record_prefix_size + 22;
  if (start < message_head_size) return false;
  const uint64_t size = end - start;
  const Head before = probe.head(start - message_head_size).value_or(Head());
  Buffer varint;
  wire::put_varint(varint, size);
  return (before.opcode == Opcode::message && before.end() == end) ||
         probe.number<uint64_t>(start - 8) == size || probe.number<uint32_t>(start - 4) == size ||
         (varint.size() > 1 && probe.has(start - varint.size(), to_text(varint.bytes())));
}

/// What the records from some place lead to.
struct Chain {
  uint64_t end = 0;
  bool has_footer = false;
  bool is_last = false;  ///< Only the file's end or another file follows it.
  /// By its footer. It wraps around if bytes were taken out.
  std::optional<uint64_t> file_start;
  uint64_t last_record = 0;  ///< Where the last exact one starts, which may be cut short.
  /// The whole record that starts before Search::until, and ends there or later.
  std::optional<Head> crossing;
};

class Searcher {
 public:
  Searcher(Probe& probe, const Surroundings& before, Search& search)
      : probe_(probe), before_(before), search_(search) {}

  std::optional<Landing> run() {
    uint64_t last_candidate = search_.from;
    // Only what comes after an open file can tell what it is, however far on that is.
    for (at_ = search_.from; find_candidate(open_file_ ? UINT64_MAX : search_.until);) {
      last_candidate = at_++;
      if (const std::optional<Landing> landing = consider(last_candidate)) return settle(*landing);
    }
    if (open_file_ && search_.may_find_file) {
      if (is_open_to_the_end_) return Landing{*open_file_, open_file_};
      search_.doubtful_file = open_file_;
    }
    last_candidate = open_file_.value_or(last_candidate);
    search_.from = std::max(search_.from + longest_awaited, last_candidate) - longest_awaited;
    return std::nullopt;
  }

 private:
  bool may_go_on() const { return probe_.status().ok() && probe_.work() <= search_.most_work; }

  /// Moves to the next magic, or known opcode with a possible length.
  bool find_candidate(uint64_t until) {
    until = std::min(until, probe_.size());
    while (at_ < until && may_go_on()) {
      const Bytes bytes = probe_.view(at_, stride);
      if (bytes.size() < record_prefix_size) return false;
      const uint64_t count = std::min<uint64_t>(bytes.size() - record_prefix_size + 1, until - at_);
      for (uint64_t i = 0; i < count; ++i) {
        const Head head{static_cast<Opcode>(bytes[i]), 0, load<uint64_t>(&bytes[i + 1])};
        if ((head.is_possible() && head.is_known() && head.length > 0) ||
            load<uint64_t>(&bytes[i]) == load<uint64_t>(to_bytes(magic).data())) {
          at_ += i;
          probe_.refund(stride - i - 1);
          return true;
        }
      }
      at_ += count;
    }
    return false;
  }

  /// An open file was joined on if the next thing is its own rest, or a file that was joined too.
  std::optional<Landing> settle(const Landing& landing) {
    if (!open_file_) return landing;
    if (landing.file_start) return Landing{*open_file_, open_file_};
    if (!is_back_in_own_file_) search_.doubtful_file = open_file_;
    if (is_back_in_own_file_ && landing.offset >= search_.until) return std::nullopt;
    return landing;
  }

  std::optional<Landing> consider(uint64_t offset) {
    if (probe_.begins_file(offset)) return consider_file(offset);
    if (!is_landmark(probe_, offset) && !is_loose(offset)) return std::nullopt;
    const Chain chain = follow(offset);
    is_back_in_own_file_ = chain.file_start == before_.file_start;
    if (is_back_in_own_file_) return Landing{offset};
    if (open_file_ && !search_.may_find_file) {
      if (chain.is_last && chain.file_start == open_file_ &&
          may_be_joined(*open_file_, chain.end)) {
        return Landing{offset, open_file_};
      }
      at_ = chain.has_footer ? chain.end : std::max(at_, chain.last_record + 1);
      return std::nullopt;
    }
    if (!chain.file_start) return Landing{offset};
    // The damage has taken the start of a file in a payload, or of one that was joined on.
    const bool began_in_damage = *chain.file_start >= search_.damage && *chain.file_start < offset;
    if (chain.is_last && !began_in_damage) return Landing{offset};
    if (chain.is_last && search_.may_find_file) return Landing{offset, chain.file_start};
    at_ = chain.end;
    return std::nullopt;
  }

  /// Whether schemas, channels or messages start there that are outside any chunk.
  bool is_loose(uint64_t offset) {
    if (offset < inside_chunk_until_) return false;
    std::optional<Head> head = probe_.head(offset);
    if (!head || !may_be_in_chunk(head->opcode) || !probe_.is_exact(*head)) return false;
    if (!records_follow(probe_, head->end(), 2)) return false;
    if (before_.has_loose_messages) return true;
    if (head->opcode == Opcode::message && before_.has_chunks) return false;
    bool has_messages = false;
    uint64_t count = 0;
    uint64_t last = offset;
    for (; head && may_be_in_chunk(head->opcode) && probe_.is_exact(*head) && may_go_on();
         ++count) {
      has_messages |= head->opcode == Opcode::message;
      last = head->offset;
      head = probe_.head(head->end());
    }
    const Opcode after = head && probe_.is_exact(*head) ? head->opcode : Opcode::none;
    if (after == Opcode::chunk && !has_messages) return true;
    // The file's first chunk may be what broke.
    if (after != Opcode::chunk && after != Opcode::message_index && !before_.has_chunks)
      return true;
    // A message or two may be any bytes, whose length hides records.
    if (count > 2) inside_chunk_until_ = last;
    return false;
  }

  std::optional<Landing> consider_file(uint64_t start) {
    const Chain chain = follow(start + magic.size());
    const bool is_one_file = chain.file_start.value_or(start) == start;
    if (is_one_file && chain.has_footer) {
      if (chain.is_last && may_be_joined(start, chain.end)) return Landing{start, start};
      at_ = chain.end;
      return std::nullopt;
    }
    const bool is_in_own_file = chain.file_start == before_.file_start;
    if (!is_in_own_file && outlasts_holder(start, chain)) return Landing{start, start};
    if (const std::optional<uint64_t> end = find_payload_end(start)) {
      at_ = *end;
    } else if (search_.may_find_file || search_.until == UINT64_MAX) {
      open_file_ = open_file_.value_or(start);
      // A record that was cut hides what follows it, and may by chance end where a later one does.
      const uint64_t last = chain.crossing ? chain.crossing->offset : chain.last_record;
      is_open_to_the_end_ = is_one_file && chain.is_last;
      if (is_one_file) at_ = std::max(at_, last + 1);
    } else {
      // A payload that ends its chunk leads into the records after it, as a joined file would.
      if (!is_in_own_file && chain.crossing && chain.crossing->end() == search_.until) {
        search_.doubtful_file = start;
      }
      at_ = UINT64_MAX;
    }
    return std::nullopt;
  }

  /// For a finished file that only the end, or another file, follows.
  bool may_be_joined(uint64_t start, uint64_t end) {
    if (is_announced(probe_, start, end)) return false;
    return search_.may_find_file || end > search_.until || search_.until == UINT64_MAX;
  }

  /// Whether a file goes on past the end of the record that seems to hold it, as no payload can.
  bool outlasts_holder(uint64_t start, const Chain& chain) {
    if (start < search_.until && start + magic.size() >= search_.until) return true;
    if (!chain.crossing || chain.crossing->end() == search_.until) return false;
    if (chain.crossing->opcode == Opcode::chunk) return unpacks(probe_, *chain.crossing);
    return search_.may_find_file && chain.last_record > chain.crossing->offset;
  }

  /// zstd and lz4 store what they cannot shrink, but with their own headers in between.
  std::optional<uint64_t> find_payload_end(uint64_t start) {
    for (uint64_t at = start + magic.size(); at < probe_.size() && may_go_on(); at += stride) {
      const size_t found = to_text(probe_.view(at, stride + magic.size() - 1)).find(magic);
      if (found == std::string_view::npos) continue;
      const uint64_t end = at + found + magic.size();
      if (probe_.begins_file(at + found) || ends_all(end)) break;
      return end;
    }
    return std::nullopt;
  }

  bool ends_all(uint64_t offset) {
    return probe_.has(offset, magic) || probe_.only_zeros_from(offset);
  }

  Chain follow(uint64_t offset) {
    Chain chain{.end = offset, .is_last = true, .last_record = offset};
    std::optional<uint64_t> summary;
    for (auto head = probe_.head(offset); head && may_go_on(); head = probe_.head(chain.end)) {
      if (is_tail(probe_, head->offset)) {
        chain.end += tail_size;
        chain.has_footer = true;
        chain.is_last = ends_all(chain.end);
        const uint64_t summary_start = probe_.number<uint64_t>(head->body()).value_or(0);
        if (summary && summary_start != 0) chain.file_start = *summary - summary_start;
        break;
      }
      if (!head->is_possible() || (head->end() <= probe_.size() && !probe_.is_exact(*head))) {
        chain.is_last = probe_.only_zeros_from(head->offset);
        break;
      }
      if (head->end() > probe_.size()) {
        if (probe_.is_exact(*head)) chain.last_record = head->offset;
        break;
      }
      chain.last_record = head->offset;
      chain.end = head->end();
      if (head->offset < search_.until && chain.end >= search_.until) chain.crossing = head;
      if (head->opcode == Opcode::data_end) summary = chain.end;
    }
    return chain;
  }

  Probe& probe_;
  const Surroundings& before_;
  Search& search_;
  uint64_t at_ = 0;
  /// The first file met that has no end, and so may be a payload or have been joined on.
  std::optional<uint64_t> open_file_;
  bool is_open_to_the_end_ = false;   ///< Whether the records of the last such lead to the end.
  bool is_back_in_own_file_ = false;  ///< By the footer that the last landmark leads to.
  uint64_t inside_chunk_until_ = 0;   ///< Spares each record of a plain chunk a walk to its end.
};

}  // namespace

bool is_landmark(Probe& probe, uint64_t offset) {
  const std::optional<Head> head = probe.head(offset);
  if (!head || !probe.is_exact(*head)) return false;
  switch (head->opcode) {
    case Opcode::chunk: return probe.is_shaped_as_chunk(*head);
    case Opcode::footer: return is_tail(probe, offset);
    case Opcode::attachment:
      if (head->length > longest_awaited) return true;
      [[fallthrough]];
    case Opcode::message_index:
    case Opcode::metadata:
    case Opcode::data_end: return records_follow(probe, head->end(), 1);
    default: return false;
  }
}

bool unpacks(Probe& probe, const Head& head) {
  Chunk chunk;
  Buffer scratch;
  if (!parse_into(chunk, probe.view(head.body(), head.length))) return false;
  const Result<Bytes> content = unpack(chunk, scratch);
  if (!content.ok() || content->empty()) return false;
  if (chunk.uncompressed_crc != 0) return true;
  RecordCursor cursor(*content);
  for (Record record; cursor.next(record);) {
    if (record.opcode == Opcode::none) return false;
  }
  return cursor.exhausted();
}

std::optional<Landing> find_landing(Probe& probe, const Surroundings& before, Search& search) {
  return Searcher(probe, before, search).run();
}

}  // namespace tailrace::mcap
