#include "mcap/framing.h"

#include <algorithm>
#include <array>
#include <cstring>
#include <utility>

#include "base/text.h"
#include "mcap/codec.h"

namespace tailrace::mcap {
namespace {

using Kind = Framing::Verdict::Kind;

/// The Rust writer starts a chunk with all-ones sizes, streams its records, and then seeks back to
/// put in the real ones.
constexpr uint64_t size_to_come = UINT64_MAX;

bool awaits_sizes(Probe& probe, const Head& head) {
  if (head.opcode != Opcode::chunk) return false;
  const uint64_t name = head.body() + 32;
  return head.length == size_to_come || probe.number<uint64_t>(head.body() + 16) == size_to_come ||
         probe.number<uint64_t>(name + probe.number<uint32_t>(name - 4).value_or(0)) ==
             size_to_come;
}

bool is_plain(Probe& probe, const Head& head) {
  return probe.is_exact(head) && head.end() <= probe.size() &&
         (head.opcode != Opcode::message || !probe.is_shaped_as_chunk(head));
}

/// Whether an exact record comes next, or nothing does yet.
bool is_followed(Probe& probe, const Head& head) {
  if (head.opcode == Opcode::footer) return probe.has(head.end(), magic);
  const std::optional<Head> next = probe.head(head.end());
  return !next || probe.is_exact(*next) ||
         (next->opcode == Opcode::chunk && next->length == size_to_come);
}

/// A chunk that has lost bytes reaches into later ones, and by chance to just where one ends. This
/// rules that out without decompressing.
bool may_hide_chunks(Probe& probe, const Head& head) {
  const Bytes body = probe.view(head.body(), head.length);
  Chunk chunk;
  if (!parse_into(chunk, body)) return true;
  if (chunk.compression.empty()) return !unpacks(probe, head);
  const Bytes name = body.subspan(28, sizeof(uint32_t) + chunk.compression.size());
  return std::ranges::any_of(std::array{name, to_bytes(magic)}, [&](Bytes sign) {
    return ::memmem(chunk.records.data(), chunk.records.size(), sign.data(), sign.size()) !=
           nullptr;
  });
}

bool ends_in_zero(Probe& probe, const Head& head) {
  return head.length == 0 || probe.number<uint8_t>(head.end() - 1) == 0;
}

// A crash can leave zeros where the last bytes written should be, and some writers fill the file
// with zeros ahead of their data.
bool is_torn(Probe& probe, const Head& head) {
  if (!ends_in_zero(probe, head) || !probe.only_zeros_from(head.end())) return false;
  if (head.opcode == Opcode::chunk) return !unpacks(probe, head);
  if (head.end() < probe.size() || !probe.is_exact(head)) return true;
  const Bytes body = probe.view(head.body(), head.length);
  if (head.opcode == Opcode::metadata) return !parse<Metadata>(body).ok();
  return head.opcode == Opcode::channel && !parse<Channel>(body).ok();
}

/// Whether a record that is longer than its fields is so because a hole has zeroed their lengths.
bool is_emptied(Probe& probe, const Head& head, uint64_t fields_end) {
  if (head.opcode == Opcode::chunk) return !unpacks(probe, head);
  const bool holds_data = head.opcode == Opcode::schema || head.opcode == Opcode::channel ||
                          head.opcode == Opcode::attachment || head.opcode == Opcode::metadata;
  return holds_data && probe.number<uint64_t>(fields_end - 8) == 0 &&
         probe.number<uint32_t>(fields_end - 12) == 0;
}

/// Any bytes pass for a message, so a file's first one is checked for being something else.
bool is_disguised(Probe& probe, const Head& head, const Surroundings& before) {
  const auto is = [&](Opcode opcode) { return probe.is_exact({opcode, head.offset, head.length}); };
  const auto has_name_at = [&](uint64_t at) {
    return probe.number<uint32_t>(head.body() + at) > 0;
  };
  if (head.offset == before.file_start + magic.size()) return is(Opcode::header);
  if (before.has_chunks && is(Opcode::message_index) &&
      (head.length + record_prefix_size - MessageIndex::empty_size) % sizeof(MessageIndex::Entry) ==
          0) {
    return true;
  }
  return (is(Opcode::schema) && has_name_at(2)) || (is(Opcode::channel) && has_name_at(4)) ||
         (is(Opcode::metadata) && has_name_at(0)) || (is(Opcode::attachment) && has_name_at(16));
}

/// Where the record ends, if one of the two ways to tell has survived.
std::optional<Landing> find_own_end(Probe& probe, const Head& head) {
  const auto by_fields = probe.end_of_fields(head.opcode, head.offset, probe.size());
  std::optional<uint64_t> end;
  if (by_fields && is_landmark(probe, *by_fields) &&
      (head.opcode != Opcode::chunk ||
       probe.is_shaped_as_chunk({head.opcode, head.offset, *by_fields - head.body()}))) {
    end = by_fields;
  }
  if (head.length <= max_record_size && head.end() < end.value_or(UINT64_MAX)) {
    const bool is_confirmed = probe.is_shaped_as_chunk(head) ||
                              probe.is_exact({Opcode::attachment, head.offset, head.length});
    if ((is_confirmed || end) && is_landmark(probe, head.end())) end = head.end();
  }
  return end ? std::optional(Landing{*end}) : std::nullopt;
}

bool ends_with_footer(Probe& probe, uint64_t after) {
  if (probe.size() < after + tail_size) return false;
  const Bytes tail = probe.view(probe.size() - tail_size, tail_size);
  return tail.size() == tail_size && parse_tail(tail);
}

/// Later versions of the format may add fields, to all records but the footer and the data end.
bool may_be_extended(Probe& probe, const Head& head) {
  if (head.opcode == Opcode::footer || head.opcode == Opcode::data_end) return false;
  const auto fields_end = probe.end_of_fields(head.opcode, head.offset, head.end());
  return fields_end && !is_emptied(probe, head, *fields_end);
}

/// Whether to keep an exact record, though the damage at `next` may have begun in it. A wrong
/// schema or channel would spoil all of its messages, so those are left for a DefinitionFinder.
bool outlasts_damage(Probe& probe, const Head& head, const Head& next) {
  if (head.opcode == Opcode::attachment || head.opcode == Opcode::message_index) return true;
  if (head.opcode == Opcode::schema || head.opcode == Opcode::channel) return false;
  return next.opcode != Opcode::none || !ends_in_zero(probe, head);
}

std::string wrong_length(const Head& head) {
  return concat("the length of the ", name_of(head.opcode), " record there is wrong");
}

}  // namespace

std::string Gap::describe() const {
  if (begin == end) return concat("at byte ", begin, ", ", cause);
  return concat("skipped ", count_of(end - begin, "byte"), " from byte ", begin, ": ", cause);
}

Framing::Verdict Framing::judge(Probe& probe, uint64_t offset, bool may_grow) {
  const std::optional<Head> head = probe.head(offset);
  if (!head) return {Kind::unfinished};
  Verdict verdict;
  if (head->opcode == Opcode::message && !before_.has_loose_messages && is_plain(probe, *head) &&
      is_disguised(probe, *head, before_)) {
    return search(probe, offset, "the opcode of the record there is wrong");
  }
  // With less than a whole prefix after it, zeros may still be the file's last bytes.
  if (!is_plain(probe, *head) || head->end() + record_prefix_size > probe.size() ||
      !is_followed(probe, *head) ||
      (head->opcode == Opcode::chunk &&
       (awaits_sizes(probe, *head) || may_hide_chunks(probe, *head)))) {
    verdict = qualify(probe, offset, judge_doubtful(probe, *head, may_grow), may_grow);
  }
  if (verdict.kind == Kind::sound) {
    before_.has_chunks |= head->opcode == Opcode::chunk;
    before_.has_loose_messages |= head->opcode == Opcode::message;
  }
  return verdict;
}

Framing::Verdict Framing::qualify(Probe& probe, uint64_t offset, Verdict verdict, bool may_grow) {
  const std::optional<uint64_t> doubtful = std::exchange(doubtful_file_, std::nullopt);
  const bool is_awaited = may_grow && verdict.kind == Kind::unfinished;
  if (work_left(probe) < probe.work() && !is_awaited) {
    return {Kind::hopeless, concat("the search for a sound record after byte ", offset,
                                   " reached its limit of ", most_passes, " passes over the file")};
  }
  // A place that is looked at again each time that the file grows must not use it up.
  if (verdict.kind == Kind::sound || verdict.landing) work_ += probe.work();
  if (doubtful && verdict.kind == Kind::sound) {
    verdict = {Kind::broken, "the record there may be cut short",
               Landing{probe.head(offset).value_or(Head()).end()}};
  }
  if (doubtful && verdict.kind == Kind::broken) {
    append(verdict.cause, "; the MCAP file that starts at byte ", *doubtful,
           " was taken for a payload, and if it was joined on, the channels of later messages may "
           "be wrong");
  }
  return verdict;
}

Framing::Verdict Framing::judge_doubtful(Probe& probe, const Head& head, bool may_grow) {
  if (head.opcode == Opcode::none) {
    if (probe.only_zeros_from(head.offset)) return {Kind::unfinished};
    Verdict verdict = break_at(probe, head, "no record starts there");
    // A loss of power can keep a later piece of the last write, and not its start.
    if (!verdict.landing && head.length == 0) return {Kind::unfinished};
    return verdict;
  }
  if (awaits_sizes(probe, head)) {
    // Erased flash memory reads as ones too.
    return may_grow && !ends_with_footer(probe, head.offset) ? Verdict{Kind::unfinished}
                                                             : judge_partial(probe, head, false);
  }
  if (head.length > max_record_size) {
    return break_at(probe, head,
                    concat("the record there claims ", head.length, " bytes, above the limit of ",
                           max_record_size));
  }
  const uint64_t end = head.end() + (head.opcode == Opcode::footer ? magic.size() : 0);
  if (end > probe.size()) return judge_partial(probe, head, may_grow);
  if (is_torn(probe, head)) return {Kind::unfinished};
  if (head.opcode == Opcode::footer && probe.is_exact(head)) {
    if (probe.has(head.end(), magic)) return {};
    if (probe.only_zeros_from(head.end() + magic.size() - 1)) return {Kind::unfinished};
    return search_on(probe, head.offset, "the magic bytes do not follow the footer there");
  }
  return judge_whole(probe, head);
}

Framing::Verdict Framing::judge_partial(Probe& probe, const Head& head, bool may_grow) {
  const bool has_footer = ends_with_footer(probe, head.offset);
  const bool is_exact = probe.is_exact(head);
  if (may_grow && is_exact && !has_footer) return {Kind::unfinished};
  std::optional<Landing> landing = is_exact ? std::nullopt : find_own_end(probe, head);
  if (!landing) {
    Surroundings before = before_;
    if (head.opcode == Opcode::chunk) before = {before_.file_start, /*has_chunks=*/true};
    landing = find(probe, before, {head.offset, head.offset + 1, UINT64_MAX, false});
  }
  if (!landing) return {Kind::unfinished};
  return {Kind::broken,
          concat("the record there runs past the file's ", has_footer ? "footer" : "end"), landing};
}

Framing::Verdict Framing::judge_whole(Probe& probe, const Head& head) {
  const bool is_chunk = head.opcode == Opcode::chunk;
  const bool is_exact = probe.is_exact(head);
  if (!is_chunk && probe.is_shaped_as_chunk(head)) {
    return break_at(probe, head, "the opcode of the chunk there is wrong");
  }
  if (!is_exact && head.is_known()) {
    if (!may_be_extended(probe, head)) return break_at(probe, head, wrong_length(head));
    if (const auto end = find_own_end(probe, head); end && end->offset < head.end()) {
      return {Kind::broken, wrong_length(head), end};
    }
  }
  const bool followed = is_followed(probe, head);
  if (is_exact && (is_chunk ? unpacks(probe, head) : followed)) return {};

  Surroundings before = before_;
  if (is_chunk) before = {before_.file_start, /*has_chunks=*/true};
  const std::optional<Head> next = probe.head(head.end());
  if (const auto inside =
          find(probe, before, {head.offset, head.offset + 1, head.end(), !followed})) {
    return {Kind::broken, head.is_known() ? wrong_length(head) : "no record starts there", inside};
  }
  if (is_chunk && next && next->opcode == Opcode::message && !before_.has_loose_messages) {
    before_.has_chunks = true;  // It has lost bytes, and ends among another's messages.
    return search_on(probe, head.offset, wrong_length(head));
  }
  if (is_chunk || !next || next->is_possible() || probe.only_zeros_from(head.end())) return {};
  if (is_exact && outlasts_damage(probe, head, *next)) return {};
  Verdict verdict = search_on(probe, head.offset, "no sound record starts there");
  if (!verdict.landing && next->opcode == Opcode::none && next->length == 0) {
    return {Kind::unfinished};
  }
  return verdict;
}

Framing::Verdict Framing::break_at(Probe& probe, const Head& head, std::string cause) {
  before_.has_chunks |= probe.is_shaped_as_chunk(head);
  if (const std::optional<Landing> end = find_own_end(probe, head)) {
    return {Kind::broken, std::move(cause), end};
  }
  return search_on(probe, head.offset, std::move(cause));
}

Framing::Verdict Framing::search(Probe& probe, uint64_t offset, std::string cause) {
  return qualify(probe, offset, search_on(probe, offset, std::move(cause)), /*may_grow=*/false);
}

Framing::Verdict Framing::search_on(Probe& probe, uint64_t offset, std::string cause) {
  return {Kind::broken, std::move(cause), find(probe, before_, {offset, offset + 1})};
}

std::optional<Landing> Framing::find(Probe& probe, const Surroundings& before, Search search) {
  const bool is_open = search.until == UINT64_MAX;
  if (is_open && search.damage == unanswered_.damage && search.may_find_file &&
      unanswered_.may_find_file) {
    search.from = std::max(search.from, unanswered_.from);
  }
  search.most_work = work_left(probe);
  const std::optional<Landing> landing = find_landing(probe, before, search);
  if (is_open && !landing) unanswered_ = search;
  if (search.doubtful_file) doubtful_file_ = search.doubtful_file;
  return landing;
}

uint64_t Framing::work_left(const Probe& probe) const {
  const uint64_t limit = allowance + most_passes * probe.size();
  return limit - std::min(limit, work_);
}

std::vector<Gap> find_gaps(Bytes records, uint64_t offset) {
  const uint64_t end = offset + records.size();
  Probe whole(nullptr, end, records, offset);
  uint64_t at = offset;
  Surroundings kinds;
  for (auto head = whole.head(at); head && is_plain(whole, *head); head = whole.head(at)) {
    kinds.has_chunks |= head->opcode == Opcode::chunk;
    kinds.has_loose_messages |= head->opcode == Opcode::message;
    at = head->end();
  }
  if (at == end && !(kinds.has_chunks && kinds.has_loose_messages)) return {};

  std::vector<Gap> gaps;
  // A scan has left its gaps out, so these are chunks that an index points to.
  Framing framing({.has_chunks = true});
  for (at = offset; at < end;) {
    Probe probe(nullptr, end, records, offset);
    Framing::Verdict verdict = framing.judge(probe, at, /*may_grow=*/false);
    if (verdict.kind == Kind::sound) {
      at = probe.head(at).value_or(Head()).end();
      continue;
    }
    if (verdict.kind == Kind::unfinished) verdict.cause = "no whole record is there";
    gaps.push_back({at, verdict.landing ? verdict.landing->offset : end, std::move(verdict.cause)});
    at = gaps.back().end;
  }
  return gaps;
}

}  // namespace tailrace::mcap
