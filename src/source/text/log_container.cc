#include "source/text/log_container.h"

#include "base/errors.h"
#include "source/text/rows.h"

namespace tailrace::source::text {

Spelling LogContainer::spelling() const {
  const std::scoped_lock lock(mutex_);
  return spelling_;
}

Result<Extract> LogContainer::extract(uint64_t begin, uint64_t end) const {
  TR_ASSIGN(const Buffer bytes, file_->read(begin, end - begin));
  Clues clues{spelling()};
  return read(bytes.bytes(), {begin, end, 0, /*is_final=*/true}, clues).extract;
}

Result<LogContainer::Reading> LogContainer::read_first(const Stretch& stretch) {
  TR_ASSIGN(const Buffer bytes, file_->read(stretch.begin, stretch.end - stretch.begin));
  // Each round but the last settles one more convention.
  for (Spelling known = spelling();;) {
    Clues clues{known};
    Reading reading = read(bytes.bytes(), stretch, clues);
    known = clues.settled();
    if (known != clues.known) continue;
    const std::scoped_lock lock(mutex_);
    if (reading.doubt.empty()) spelling_ = known;
    return reading;
  }
}

LogContainer::Reading LogContainer::read(Bytes bytes, const Stretch& stretch, Clues& clues) const {
  Reading reading{.end = stretch.begin};
  RowReader rows(layout_);
  LineCursor cursor(bytes, layout_.encoding, layout_.separator, stretch.is_final);
  for (Line line; cursor.next(line);) {
    const Result<RowReader::Row> row = rows.read(line, clues);
    if (!row.ok() && !line.has_break) break;  // It was cut short, or is still being written.
    const uint64_t number = stretch.first_line + line.number + 1;
    if (reading.doubt.empty() && !clues.doubt.empty()) {
      reading.doubt = concat("line ", number, ": ", clues.doubt);
    }
    if (!row.ok()) {
      reading.extract.faults.push_back(
          concat("skipped line ", number, ": ", row.status().message()));
    } else if (!row->json.empty()) {
      reading.extract.add(stretch.begin + line.offset, channel_id, row->time, to_bytes(row->json));
    }
    reading.end = stretch.begin + cursor.offset();
    reading.lines = cursor.breaks();
  }
  return reading;
}

}  // namespace tailrace::source::text
