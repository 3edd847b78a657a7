#include "log/journal/keeper.h"

#include <algorithm>

#include "log/file_sink.h"

namespace tailrace::detail {

void JournalKeeper::adopt(std::shared_ptr<Journal> journal) {
  if (journal == journal_) return;
  journal_ = std::move(journal);
  registry_.set_journal(journal_);
  collector_.follow_journal();
}

void JournalKeeper::seat(SinkId sink, const SinkOptions& content, FileSink& file) {
  settle();  // Or else the new file would seem to lack what came before it.
  auto seat = std::ranges::find(seats_, sink, &Seat::sink);
  if (seat == seats_.end()) seat = seats_.insert(seat, {sink, journal_->add_sink(content), &file});
  seat->file = &file;
  seat->file_id.store(file.id());
}

void JournalKeeper::unseat(SinkId sink) {
  const auto seat = std::ranges::find(seats_, sink, &Seat::sink);
  if (seat == seats_.end()) return;
  seat->file_id.store(0);
  for (Mark& mark : marks_)
    mark.rows_taken.erase(mark.rows_taken.begin() + (seat - seats_.begin()));
  seats_.erase(seat);
  if (!seats_.empty()) return;

  errors_.check(journal_->take_error());
  registry_.set_journal(nullptr);
  collector_.follow_journal();
  journal_->remove();
  std::erase_if(retired_, [](const auto& journal) { return journal.expired(); });
  retired_.push_back(std::exchange(journal_, nullptr));
  tend();
}

void JournalKeeper::mark() {
  unmarked_bytes_ = 0;
  Mark& mark = marks_.emplace_back();
  for (const std::shared_ptr<Lane>& lane : collector_.view().lanes) {
    if (lane->journal() != nullptr) mark.lanes.emplace_back(lane, lane->position());
  }
  for (const Seat& seat : seats_) mark.rows_taken.push_back(seat.file->rows_taken());
}

bool JournalKeeper::is_written(const Mark& mark) const {
  return std::ranges::equal(seats_, mark.rows_taken, std::greater_equal(),
                            [](const Seat& seat) { return seat.file->rows_written(); });
}

void JournalKeeper::release_oldest() {
  for (const auto& [lane, position] : marks_.front().lanes) lane->release(position);
  marks_.pop_front();
}

void JournalKeeper::tend() {
  if (!journal_ && retired_.empty()) unmarked_bytes_ = 0;
  if (unmarked_bytes_ > 0) mark();
  while (!marks_.empty()) {
    if (!is_written(marks_.front())) {
      if (std::ranges::none_of(collector_.view().lanes, &Lane::is_crowded)) return;
      // A file that fails has reported it, and must not hold up the log calls.
      for (size_t i = 0; i < seats_.size(); ++i)
        seats_[i].file->write_up_to(marks_.front().rows_taken[i]);
    }
    release_oldest();
  }
}

void JournalKeeper::settle() {
  mark();
  for (const Seat& seat : seats_) seat.file->write_up_to(seat.file->rows_taken());
  while (!marks_.empty()) release_oldest();
}

void JournalKeeper::rest() {
  tend();
  if (!journal_) return;
  errors_.check(journal_->take_error());
  for (const std::shared_ptr<Lane>& lane : collector_.view().lanes) lane->prepare_ahead();
}

void JournalKeeper::close() {
  for (const std::weak_ptr<Journal>& retired : std::exchange(retired_, {})) {
    if (const std::shared_ptr<Journal> journal = retired.lock()) journal->detach();
  }
}

}  // namespace tailrace::detail
