#include "source/block.h"

namespace tailrace::source {

Unpacked Block::unpack_and_report(Buffer records, RunTable& runs) const {
  Unpacked unpacked =
      unpack(std::move(records), {segment_->origin, offset_}, *segment_->channels, runs);
  if (const uint64_t count = faults_.raise_to(unpacked.faults.size())) {
    segment_->report_damage(unpacked.faults.front(), count);
  }
  return unpacked;
}

std::shared_ptr<const Unpacked> Block::scan(Buffer records, RunTable& runs, store::Keep keep) {
  auto unpacked = *resident_.get<Unpacked>(
      "", keep, [&]() -> Result<Unpacked> { return unpack_and_report(std::move(records), runs); });
  inherited_runs_ = unpacked->runs.inherited;
  return unpacked;
}

Result<std::shared_ptr<const Unpacked>> Block::load(store::Keep keep) const {
  return resident_.get<Unpacked>("", keep, [&]() -> Result<Unpacked> {
    Result<Buffer> records = segment_->file->read(offset_, end_ - offset_);
    if (!records.ok()) return within(segment_->path, records.status());
    RunTable runs = inherited_runs_;
    return unpack_and_report(*std::move(records), runs);
  });
}

}  // namespace tailrace::source
