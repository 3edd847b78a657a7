#include "source/text/log_file.h"

#include <filesystem>

#include "base/errors.h"
#include "base/utf8.h"
#include "source/text/lines.h"
#include "source/text/time_column.h"

namespace tailrace::source::text {
namespace {

namespace fs = std::filesystem;

/// How far ahead a value is looked for that settles a doubt.
constexpr uint64_t max_doubt_size = uint64_t{4} << 20;

std::string topic_of(fs::path path) {
  if (path == "-") return "/stdin";
  if (path.extension() == ".zst" || path.extension() == ".zstd") path = path.stem();
  return "/" + valid_utf8(path.stem().string());
}

/// Whether it is worth waiting for a header, where its first lines have none.
bool promises_log(const fs::path& path) {
  const std::string ending = ascii_lower(path.extension().string());
  std::error_code unknown;
  return ending == ".csv" || ending == ".tsv" || ending == ".jsonl" || ending == ".ndjson" ||
         !fs::is_regular_file(path, unknown);
}

Spelling stated_spelling(const ReaderOptions& options, const Layout& layout) {
  Spelling spelling{
      unit_named_by(options.time_unit.empty() ? layout.time_name : options.time_unit)};
  if (!options.date_order.empty()) {
    spelling.date_order =
        options.date_order == "dmy" ? DateOrder::day_first : DateOrder::month_first;
  }
  if (!options.decimal_mark.empty())
    spelling.decimal_mark = options.decimal_mark == "comma" ? ',' : '.';
  if (layout.is_json()) spelling.decimal_mark = '.';
  return spelling;
}

}  // namespace

Result<std::unique_ptr<FileReader>> LogFile::open(const Setup& setup, bool is_whole) {
  TR_ASSIGN(const LayoutSearch search,
            find_layout(*setup.file, setup.options.time_column, is_whole));
  if (!search.layout && !(search.may_follow && (search.has_header || promises_log(setup.path)))) {
    // Its one line may have no break.
    TR_ASSIGN(const LayoutSearch whole, find_layout(*setup.file, setup.options.time_column, true));
    if (!whole.layout) return whole.failure;
  }
  return std::make_unique<LogFile>(setup);
}

LogFile::LogFile(Setup setup) : MessageFile(std::move(setup)) {
  edit_status().end_marker = "line break at its end";
}

Status LogFile::read_new(const Emit& emit, const Pass& pass) {
  // Nothing marks a log's end, so one that is followed is never finished.
  const bool is_final = pass.has_ended || !pass.following;
  if (!container_) TR_TRY(begin(is_final));
  if (!container_) return {};
  pass.progress.begin("Reading", status().bytes);
  for (bool is_more = true; is_more && !pass.stop.stop_requested();) {
    TR_ASSIGN(is_more, read_block(is_final, pass.is_cut));
    publish(emit);
    pass.progress.done = edit_status().bytes_read = offset_;
  }
  if (status().state == FileStatus::State::failed) return {};
  const bool is_finished = is_final && (offset_ == status().bytes || pass.is_cut);
  edit_status().state = is_finished ? FileStatus::State::finished : FileStatus::State::unfinished;
  return {};
}

Status LogFile::begin(bool is_final) {
  const ReaderOptions& options = setup().options;
  TR_ASSIGN(LayoutSearch search, find_layout(file(), options.time_column, is_final));
  if (!search.layout) return search.may_follow ? Status() : search.failure;
  Layout& layout = *search.layout;
  layout.has_stated_mark = !options.decimal_mark.empty();
  offset_ = layout.data_offset;
  lines_ = layout.data_line;
  // Each row of CSV grows by its columns' names.
  window_size_ = Block::target_size / (layout.is_json() ? 1 : 4);
  container_ =
      std::make_shared<LogContainer>(setup().file, layout, stated_spelling(options, layout));
  const std::string topic = topic_of(setup().path);
  TR_TRY(begin_container(container_, is_final, mcap::stable_hash(topic)));
  segment().channels->add(
      Declaration{{.id = LogContainer::channel_id, .topic = topic, .message_encoding = "json"}});
  return {};
}

Result<bool> LogFile::read_block(bool is_final, bool is_cut) {
  if (offset_ >= status().bytes) return false;
  for (uint64_t size = window_size_;; size *= 4) {
    const uint64_t end = std::min(offset_ + size, status().bytes);
    const bool is_at_end = end == status().bytes;
    // A line that is cut within a number would pass for whole.
    const bool takes_last_line = is_final && is_at_end && !is_cut;
    TR_ASSIGN(LogContainer::Reading reading,
              container_->read_first({offset_, end, lines_, takes_last_line}));
    if (!reading.doubt.empty()) {
      if (size >= max_doubt_size || (is_at_end && is_final)) return invalid_argument(reading.doubt);
      if (!is_at_end) continue;
      if (std::exchange(doubt_, reading.doubt) == reading.doubt) return false;
      setup().context.problems->report({Problem::Kind::undecodable, setup().path,
                                        "waiting for a line that settles this: " + doubt_});
      return false;
    }
    if (reading.end > offset_) {
      add_block(std::exchange(offset_, reading.end), reading.end, std::move(reading.extract));
      lines_ += reading.lines;
      return true;
    }
    if (is_at_end) return false;
    if (size >= max_line_size) {
      give_up(damaged("line ", lines_ + 1, " is longer than the limit of ", max_line_size >> 20,
                      " MiB"));
      return false;
    }
  }
}

}  // namespace tailrace::source::text
