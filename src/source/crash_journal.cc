#include "source/crash_journal.h"

#include "base/errors.h"
#include "log/journal/remainder.h"
#include "mcap/opening.h"
#include "source/mcap_file.h"

namespace tailrace::source {

namespace journal = detail::journal;

namespace {

Result<std::shared_ptr<InputFile>> convert(const journal::Link& link, Problems& problems) {
  TR_ASSIGN(const auto stored, open_input(link.journal));
  return spool([&](OutputFile& out) -> Status {
    TR_ASSIGN(const auto skipped, journal::write_remainder(*stored, link.file_id, out));
    for (const Status& part : skipped) {
      problems.report({Problem::Kind::damaged_bytes, link.journal, "skipped " + part.message()});
    }
    return {};
  });
}

}  // namespace

Result<bool> CrashJournal::is_ready(const FileReader::Setup& file) {
  if (!link_ && sought_at_size_ < mcap::max_opening_size) {
    TR_ASSIGN(const uint64_t size, file.file->size());
    if (size == sought_at_size_) return false;
    TR_ASSIGN(link_, journal::Link::of(*file.file, file.path));
    sought_at_size_ = size;
  }
  return link_ && !was_read_ ? link_->is_abandoned() : false;
}

Status CrashJournal::read(FileReader::Setup file, const FileReader::Emit& emit, Pass pass) {
  if (!link_) return {};
  Problems& problems = *file.context.problems;
  const Result<std::shared_ptr<InputFile>> remainder = convert(*link_, problems);
  if (remainder.status().code() == StatusCode::io_error) return remainder.status();
  was_read_ = true;
  if (!remainder.ok()) {
    problems.report({Problem::Kind::damaged_bytes, link_->journal,
                     "skipped this crash journal: " + remainder.status().message()});
    return {};
  }

  uint64_t rows = 0;
  const auto count_and_emit = [&](Updates updates) {
    for (const auto& [id, update] : updates) {
      for (const store::ChunkPtr& chunk : update.chunks) rows += chunk->info().row_count;
    }
    emit(std::move(updates));
  };
  file.file = *remainder;
  pass.has_ended = true;
  reader_ = std::make_unique<McapFile>(file);
  TR_TRY(reader_->poll(count_and_emit, pass));
  problems.report({Problem::Kind::unfinished, file.path,
                   concat("unfinished: its writer died, and its crash journal adds ",
                          count_of(rows, "message"), "; tailrace recover writes all as one file")});
  return {};
}

}  // namespace tailrace::source
