#include "source/crash_journal.h"

#include "base/errors.h"
#include "log/journal/remainder.h"
#include "mcap/opening.h"
#include "source/mcap_file.h"

namespace tailrace::source {

namespace journal = detail::journal;

bool CrashJournal::is_ready(const FileReader::Setup& file) {
  if (!link_ && sought_at_size_ < mcap::max_opening_size) {
    const Result<uint64_t> size = file.file->size();
    if (!size.ok() || std::exchange(sought_at_size_, *size) == *size) return false;
    link_ = journal::Link::of(*file.file, file.path);
  }
  return is_awaited() && link_->is_abandoned();
}

void CrashJournal::read(FileReader::Setup file, const FileReader::Emit& emit, Pass pass) {
  was_read_ = true;
  pass.has_ended = true;
  const std::shared_ptr<Problems> problems = file.context.problems;
  const std::string path = file.path;
  const Result<uint64_t> rows = read_rows(std::move(file), emit, pass);
  if (!rows.ok()) {
    problems->report({Problem::Kind::damaged_bytes, link_->journal,
                      "skipped this crash journal: " + rows.status().message()});
  }
  problems->report({Problem::Kind::unfinished, path,
                    concat("unfinished: its writer died, and its crash journal adds ",
                           count_of(rows.ok() ? *rows : 0, "message"),
                           "; tailrace recover writes all as one file")});
}

Result<uint64_t> CrashJournal::read_rows(FileReader::Setup file, const FileReader::Emit& emit,
                                         const Pass& pass) {
  TR_ASSIGN(const auto stored, open_input(link_->journal));
  const auto salvage = [&](OutputFile& out) -> Status {
    TR_ASSIGN(const auto skipped, journal::write_remainder(*stored, link_->file_id, out));
    for (const Status& part : skipped) {
      file.context.problems->report(
          {Problem::Kind::damaged_bytes, link_->journal, "skipped " + part.message()});
    }
    return {};
  };
  TR_ASSIGN(file.file, spool(salvage));
  reader_ = std::make_unique<McapFile>(std::move(file));
  uint64_t rows = 0;
  const auto count_and_emit = [&](Updates updates) {
    for (const auto& [id, update] : updates) {
      for (const store::ChunkPtr& chunk : update.chunks) rows += chunk->info().row_count;
    }
    emit(std::move(updates));
  };
  TR_TRY(reader_->poll(count_and_emit, pass));
  return rows;
}

}  // namespace tailrace::source
