#include "mcap/resync.h"

#include <algorithm>

#include "mcap/codec.h"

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

/// What the records from some place lead to.
struct Chain {
  uint64_t end = 0;
  bool has_footer = false;
  bool is_last = false;  ///< Only the file's end or another file follows it.
  /// By its footer. It wraps around if bytes were taken out.
  std::optional<uint64_t> file_start;
};

class Searcher {
 public:
  Searcher(Probe& probe, const Surroundings& before, Search& search)
      : probe_(probe), before_(before), search_(search) {}

  std::optional<Landing> run() {
    const uint64_t until = std::min(search_.until, probe_.size());
    uint64_t last_candidate = search_.from;
    for (at_ = search_.from; find_candidate(until);) {
      last_candidate = at_++;
      if (const std::optional<Landing> landing = consider(last_candidate)) return landing;
    }
    search_.from = std::max(search_.from + longest_awaited, last_candidate) - longest_awaited;
    return std::nullopt;
  }

 private:
  bool may_go_on() const { return probe_.status().ok() && probe_.work() <= search_.most_work; }

  /// Moves to the next magic, or known opcode with a possible length.
  bool find_candidate(uint64_t until) {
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

  std::optional<Landing> consider(uint64_t offset) {
    if (probe_.begins_file(offset)) return consider_file(offset);
    if (!is_landmark(probe_, offset) && !is_loose(offset)) return std::nullopt;
    const Chain chain = follow(offset);
    if (!chain.file_start || chain.file_start == before_.file_start) return Landing{offset};
    // The damage has taken the start of a file in a payload, or of one that was joined on.
    const bool began_in_damage = *chain.file_start >= search_.damage && *chain.file_start < offset;
    if (chain.is_last && !began_in_damage) return Landing{offset};
    if (chain.is_last && search_.may_find_file) return Landing{offset, chain.file_start};
    at_ = chain.end;
    return std::nullopt;
  }

  /// Whether schemas, channels or messages start there that are outside any chunk.
  bool is_loose(uint64_t offset) {
    std::optional<Head> head = probe_.head(offset);
    if (!head || !may_be_in_chunk(head->opcode) || !probe_.is_exact(*head)) return false;
    if (!records_follow(probe_, head->end(), 2)) return false;
    if (before_.has_loose_messages) return true;
    if (head->opcode == Opcode::message && before_.has_chunks) return false;
    bool has_messages = false;
    uint64_t count = 0;
    for (; head && may_be_in_chunk(head->opcode) && probe_.is_exact(*head) && may_go_on();
         ++count) {
      has_messages |= head->opcode == Opcode::message;
      head = probe_.head(head->end());
    }
    const Opcode after = head && probe_.is_exact(*head) ? head->opcode : Opcode::none;
    if (after == Opcode::chunk && !has_messages) return true;
    // The file's first chunk may be what broke.
    if (after != Opcode::chunk && after != Opcode::message_index) return !before_.has_chunks;
    // A message or two may be any bytes, whose length hides records.
    if (head && count > 2) at_ = head->offset;
    return false;
  }

  std::optional<Landing> consider_file(uint64_t start) {
    const Chain chain = follow(start + magic.size());
    const bool is_one_file = chain.file_start.value_or(start) == start;
    const bool may_be_joined =
        search_.may_find_file || (chain.has_footer && chain.end > search_.until);
    if (is_one_file && chain.is_last && may_be_joined) return Landing{start, start};
    const std::optional<uint64_t> end =
        is_one_file && chain.has_footer ? std::optional(chain.end) : find_payload_end(start);
    if (end || !search_.may_find_file) {
      at_ = end.value_or(UINT64_MAX);
    } else if (is_one_file) {
      at_ = chain.end;
    }
    return std::nullopt;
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
    std::optional<uint64_t> summary;
    for (auto head = probe_.head(offset); head && may_go_on(); head = probe_.head(offset)) {
      if (is_tail(probe_, offset)) {
        Chain chain{offset + tail_size, true, ends_all(offset + tail_size)};
        const uint64_t summary_start = probe_.number<uint64_t>(head->body()).value_or(0);
        if (summary && summary_start != 0) chain.file_start = *summary - summary_start;
        return chain;
      }
      if (!head->is_possible() || (head->end() <= probe_.size() && !probe_.is_exact(*head))) {
        return {offset, false, probe_.only_zeros_from(offset)};
      }
      if (head->end() > probe_.size()) break;
      offset = head->end();
      if (head->opcode == Opcode::data_end) summary = offset;
    }
    return {offset, false, true};
  }

  Probe& probe_;
  const Surroundings& before_;
  Search& search_;
  uint64_t at_ = 0;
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

std::optional<Landing> find_landing(Probe& probe, const Surroundings& before, Search& search) {
  return Searcher(probe, before, search).run();
}

}  // namespace tailrace::mcap
