#include "source/block.h"

namespace tailrace::source {
namespace {

/// As Segment::read(), into the memory of `records`.
Result<BlockContent> read_again(const Segment& segment, uint64_t begin, uint64_t end,
                                Buffer records) {
  if (segment.container) return segment.read(begin, end);
  records.clear();
  TR_ASSIGN(const size_t count, segment.file->read_at(begin, records.extend(end - begin)));
  // A file that has shrunk gets the usual error.
  return count == records.size() ? BlockContent(std::move(records)) : segment.read(begin, end);
}

}  // namespace

Result<BlockContent> Segment::read(uint64_t begin, uint64_t end) const {
  if (container) {
    TR_ASSIGN(Extract extract, container->extract(begin, end));
    return BlockContent(std::move(extract));
  }
  TR_ASSIGN(Buffer records, file->read(begin, end - begin));
  return BlockContent(std::move(records));
}

Unpacked Block::unpack_and_report(Content content, const Ordinals& ordinals, RunTable& runs) const {
  Unpacked unpacked =
      unpack(std::move(content), {segment_->origin, offset_, ordinals}, *segment_->channels, runs);
  report_faults(unpacked);
  return unpacked;
}

void Block::report_faults(const Unpacked& unpacked) const {
  uint64_t count = faults_.raise_to(unpacked.faults.size());
  // An MCAP file's faults tell which bytes to look at, so the first few are told one by one.
  constexpr size_t most_told = 8;
  auto fault = unpacked.faults.begin();
  for (size_t told = 1; !segment_->container && count > 1 && told < most_told; ++told, --count) {
    segment_->report_damage(*fault++);
  }
  if (count > 0) segment_->report_damage(*fault, count);
}

void Block::drop_duplicates(Unpacked& unpacked) const {
  if (has_duplicates()) unpacked.keep_once(duplicates_.taken);
}

std::shared_ptr<const Unpacked> Block::scan(Content content, Scan& scan, Ledger& ledger,
                                            store::Keep keep) {
  Unpacked unpacked = unpack_and_report(std::move(content), scan.ordinals, scan.runs);
  loaded_size_ = unpacked.bytes();
  inherited_runs_ = unpacked.runs.inherited;
  for (const auto& [channel_id, next] : unpacked.next_ordinals) {
    first_ordinals_[channel_id] = std::exchange(scan.ordinals[channel_id], next);
  }
  const auto [identities, count] = unpacked.identities();
  duplicates_ = {ledger.taken(identities), count != identities.size()};
  ledger.add(identities);
  drop_duplicates(unpacked);
  return *resident_.get<Unpacked>({store::Residency::Slot::rows}, keep,
                                  [&]() -> Result<Unpacked> { return std::move(unpacked); });
}

void Block::set_listed(Ordinals first_ordinals, Duplicates duplicates, uint64_t uncompressed_size) {
  loaded_size_ = std::max(uncompressed_size, end_ - offset_);
  first_ordinals_ = std::move(first_ordinals);
  duplicates_ = std::move(duplicates);
}

void Block::set_joined(std::span<const std::shared_ptr<const Block>> parts,
                       const mcap::IdentitySet& held) {
  inherited_runs_ = parts.front()->inherited_runs_;
  mcap::IdentitySet taken;
  for (const auto& part : parts) {
    first_ordinals_.insert(part->first_ordinals_.begin(), part->first_ordinals_.end());
    taken.insert(part->duplicates_.taken);
    duplicates_.has_repeats |= part->duplicates_.has_repeats;
    faults_.include(part->faults_);
    loaded_size_ += part->loaded_size_;
  }
  // What one part took from another is now a repeat.
  duplicates_.has_repeats |= !taken.empty();
  duplicates_.taken = taken.without(held);
}

Result<std::shared_ptr<const Unpacked>> Block::load(store::Keep keep) const {
  return resident_.get<Unpacked>({store::Residency::Slot::rows}, keep, [&]() -> Result<Unpacked> {
    Result<Content> content = segment_->read(offset_, end_);
    if (!content.ok()) return within(segment_->path, content.status());
    RunTable runs = inherited_runs_;
    Unpacked unpacked = unpack_and_report(*std::move(content), first_ordinals_, runs);
    drop_duplicates(unpacked);
    return unpacked;
  });
}

Result<Unpacked> Block::load_as_one_group(Unpacked spare) const {
  Result<Content> content = read_again(*segment_, offset_, end_, std::move(spare.input));
  if (!content.ok()) return within(segment_->path, content.status());
  RunTable runs = inherited_runs_;
  Unpacked unpacked = unpack_as_one_group(
      *std::move(content), {segment_->origin, offset_, first_ordinals_}, *segment_->channels, runs,
      std::move(spare), has_duplicates() ? Rows::always : Rows::unless_plain);
  drop_duplicates(unpacked);
  return unpacked;
}

}  // namespace tailrace::source
