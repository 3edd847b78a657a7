#include "views/text_log.h"

#include <algorithm>
#include <array>
#include <functional>
#include <numeric>
#include <set>
#include <utility>

#include "base/errors.h"

namespace tailrace::views {
namespace {

/// About two chunks: a new line has this many searched again, at most.
constexpr size_t piece_rows = 16'384;
/// Lines are cached in pages, so that scrolling and a push read no chunk twice.
constexpr uint64_t page_lines = 128;

/// What a search found in a piece of time.
struct Piece {
  uint64_t total = 0;
  uint64_t matched = 0;
  std::optional<Halves> halves;
  /// Only without halves: for each row by rank, whether it matches. Empty if all or none do.
  std::vector<bool> matches;

  bool matches_row(size_t row) const { return matches.empty() ? matched > 0 : matches[row]; }
  size_t bytes() const { return sizeof *this + matches.capacity() / 8; }
};
using PiecePtr = std::shared_ptr<const Piece>;

struct Page {
  std::vector<LogLine> lines;

  size_t bytes() const {
    return std::transform_reduce(lines.begin(), lines.end(), size_t{0}, std::plus(),
                                 std::mem_fn(&LogLine::bytes));
  }
};

/// Null if the run's rows are no lines, or a static row hides them.
Result<const LogFormat*> format_of(const Run& run) {
  if (!run.chunk->info().channel->fields().ok()) return nullptr;
  TR_ASSIGN(const Fields fields, run.chunk->fields());
  const LogFormat* format = find_log_format(fields);
  return format && !run.statics->owner(format->text) ? format : nullptr;
}

class Search {
 public:
  explicit Search(const LogQuery& query)
      : source_(query.source),
        least_(query.least),
        most_text_(query.whole ? log_message_bytes : log_excerpt_bytes),
        words_(query.words),
        identity_(cache::spell(source_.spell(), name_of(least_))) {
    for (const std::string& word : words_.words()) identity_ += cache::spell(word);
  }

  Result<PiecePtr> piece(cache::Scope& scope, TimeRange times) {
    return scope.resolve<Piece>({"log piece", cache::spell(identity_, times.min, times.max)},
                                [&](cache::Scope& inner) { return compute(inner, times); });
  }

  /// The matching lines in `times` that are before `time`.
  Result<uint64_t> count_before(cache::Scope& scope, TimeRange times, Time time) {
    if (time <= times.min) return uint64_t{0};
    TR_ASSIGN(const PiecePtr found, piece(scope, times));
    if (time > times.max || found->matched == 0) return found->matched;
    if (found->halves) {
      TR_ASSIGN(const uint64_t early, count_before(scope, found->halves->early, time));
      TR_ASSIGN(const uint64_t late, count_before(scope, found->halves->late, time));
      return early + late;
    }
    TR_ASSIGN(const auto runs, find_runs(scope, source_, {times.min, time - 1}));
    uint64_t rows = 0;
    for (const Run& run : runs) rows += run.places.end - run.places.begin;
    if (found->matches.empty()) return rows;
    if (rows > found->matches.size()) return store::file_changed();
    const auto first = found->matches.begin();
    return static_cast<uint64_t>(std::count(first, first + static_cast<ptrdiff_t>(rows), true));
  }

  /// Passes over `skip` matching lines in `times`, and adds the next until `out` has `count`.
  Status read(cache::Scope& scope, TimeRange times, uint64_t& skip, size_t count,
              std::vector<LogLine>& out) {
    if (out.size() >= count) return {};
    TR_ASSIGN(const PiecePtr found, piece(scope, times));
    if (skip >= found->matched) {
      skip -= found->matched;
      return {};
    }
    if (found->halves) {
      TR_TRY(read(scope, found->halves->early, skip, count, out));
      return read(scope, found->halves->late, skip, count, out);
    }
    const uint64_t size = most_text_ == log_excerpt_bytes ? page_lines : 1;
    for (uint64_t next = std::exchange(skip, 0); next < found->matched && out.size() < count;) {
      const uint64_t first = next - next % size;
      const cache::Key key{"log lines", cache::spell(identity_, times.min, times.max, first, size)};
      TR_ASSIGN(const auto page, scope.resolve<Page>(key, [&](cache::Scope& inner) {
        return read_page(inner, times, *found, first, size);
      }));
      if (next - first >= page->lines.size()) return store::file_changed();
      for (; next - first < page->lines.size() && out.size() < count; ++next)
        out.push_back(page->lines[next - first]);
    }
    return {};
  }

  /// Adds those that match to `out`, and returns how many there are in all.
  Result<uint64_t> read_static(cache::Scope& scope, std::vector<LogLine>& out) {
    uint64_t total = 0;
    for (size_t index = 0; index < source_.topics.size(); ++index) {
      const std::string& topic = source_.topics[index];
      const auto& statics = scope.topic(source_.store, {topic, "", source_.timeline, {}}).statics;
      for (const store::ChunkPtr& chunk : statics.chunks()) {
        if (!chunk->info().channel->fields().ok()) continue;
        TR_ASSIGN(const Fields fields, chunk->fields());
        const LogFormat* format = find_log_format(fields);
        if (!format || statics.owner(format->text) != chunk.get()) continue;
        // A static clear may hide it.
        const std::array text{std::string(format->text)};
        TR_ASSIGN(const auto shown,
                  scope.latest_at(source_.store, {topic, source_.timeline, max_time, text}));
        if (!shown) continue;
        ++total;
        LineReader reader(*format, statics, *chunk, 1);
        TR_TRY(reader.open_for_reading());
        if (!reader.matches(0, least_, words_)) continue;
        LogLine& line = out.emplace_back(reader.read(0, most_text_, words_));
        line.topic = index;
        line.tie = out.size() - 1;
      }
    }
    return total;
  }

 private:
  Result<Piece> compute(cache::Scope& scope, TimeRange times) {
    TR_ASSIGN(const std::optional<Halves> halves, halve(scope, source_, times, piece_rows));
    if (!halves) return search(scope, times);
    // A log that is a little too large for memory would else push out, in each search, just what
    // that search is about to read.
    std::array order{halves->early, halves->late};
    if (!starts_at_hand(scope, source_, times)) std::ranges::reverse(order);
    Piece joined{.halves = halves};
    for (const TimeRange half : order) {
      TR_ASSIGN(const PiecePtr found, piece(scope, half));
      joined.total += found->total;
      joined.matched += found->matched;
    }
    return joined;
  }

  Result<Piece> search(cache::Scope& scope, TimeRange times) {
    TR_ASSIGN(const auto runs, find_runs(scope, source_, times));
    Piece found;
    uint64_t rows = 0;
    std::vector<std::vector<bool>> by_run;
    for (const Run& run : runs) {
      TR_TRY(scope.check_running());
      TR_ASSIGN(by_run.emplace_back(), search_run(run, found));
      rows += by_run.back().size();
    }
    if (found.matched == 0 || found.matched == rows) return found;
    found.matches.reserve(rows);
    for (const auto& [run, places] : interleave(runs)) {
      for (size_t place = places.begin; place < places.end; ++place)
        found.matches.push_back(by_run[run][place - runs[run].places.begin]);
    }
    return found;
  }

  /// Adds to the counts of `found`.
  Result<std::vector<bool>> search_run(const Run& run, Piece& found) {
    std::vector<bool> matches(run.places.end - run.places.begin);
    TR_ASSIGN(const LogFormat* format, format_of(run));
    if (!format) return matches;
    LineReader reader(*format, *run.statics, *run.chunk, run.order->chunk_rows());
    TR_TRY(reader.open_for_matching(least_, words_));
    for (size_t place = run.places.begin; place < run.places.end; ++place) {
      if (!run.writes(place, format->text)) continue;
      ++found.total;
      if (!reader.matches(run.order->row(place), least_, words_)) continue;
      ++found.matched;
      matches[place - run.places.begin] = true;
    }
    return matches;
  }

  Result<Page> read_page(cache::Scope& scope, TimeRange times, const Piece& found, uint64_t first,
                         uint64_t size) {
    struct Wanted {
      size_t place = 0;
      size_t slot = 0;
      uint64_t tie = 0;
    };
    TR_ASSIGN(const auto runs, find_runs(scope, source_, times));
    std::vector<std::vector<Wanted>> by_run(runs.size());
    size_t row = 0;
    uint64_t index = 0;
    uint64_t tie = 0;
    std::optional<Time> last_time;
    for (const auto& [run, places] : interleave(runs)) {
      for (size_t place = places.begin; place < places.end && index < first + size; ++place) {
        if (!found.matches.empty() && row >= found.matches.size()) return store::file_changed();
        if (!found.matches_row(row++)) continue;
        const Time time = runs[run].order->times()[place];
        tie = std::exchange(last_time, time) == time ? tie + 1 : 0;
        if (index >= first) by_run[run].push_back({place, index - first, tie});
        ++index;
      }
    }

    Page page{std::vector<LogLine>(index - std::min(index, first))};
    for (size_t each = 0; each < runs.size(); ++each) {
      if (by_run[each].empty()) continue;
      const Run& run = runs[each];
      TR_ASSIGN(const LogFormat* format, format_of(run));
      if (!format) return store::file_changed();
      LineReader reader(*format, *run.statics, *run.chunk, run.order->chunk_rows());
      TR_TRY(reader.open_for_reading());
      for (const Wanted& wanted : by_run[each]) {
        LogLine& line = page.lines[wanted.slot];
        line = reader.read(run.order->row(wanted.place), most_text_, words_);
        line.time = run.order->times()[wanted.place];
        line.tie = wanted.tie;
        line.topic = run.topic;
      }
    }
    return page;
  }

  const RowSource& source_;
  const LogLevel least_;
  const size_t most_text_;
  WordSearch words_;
  std::string identity_;
};

Status check(cache::Scope& scope, const LogQuery& query) {
  const std::vector<std::string>& topics = query.source.topics;
  if (topics.empty() || topics.size() > max_log_topics)
    return invalid_argument("a log has from 1 to ", max_log_topics, " topics");
  if (std::set(topics.begin(), topics.end()).size() < topics.size())
    return invalid_argument("a topic is listed twice");
  if (query.words.size() > max_log_words)
    return invalid_argument("a search has at most ", max_log_words, " words");
  if (query.count < 0 || query.count > max_log_lines)
    return invalid_argument("count must be from 0 to ", max_log_lines);
  if (query.whole && query.count != 1) return invalid_argument("with whole, count must be 1");
  for (const std::string& topic : topics) {
    TR_TRY(check_kind(
        scope, query.source.store, topic,
        [](const Fields& fields) { return find_log_format(fields) != nullptr; }, "a log",
        R"(text named "msg", "message" or "data")"));
  }
  return {};
}

}  // namespace

Result<LogWindow> text_log(cache::Scope& scope, const LogQuery& query) {
  TR_TRY(check(scope, query));
  const RowSource& source = query.source;
  Search search(query);
  std::vector<LogLine> statics;
  TR_ASSIGN(const uint64_t static_total, search.read_static(scope, statics));
  TR_ASSIGN(const PiecePtr all, search.piece(scope, TimeRange::all()));

  LogWindow window{.total = static_total + all->total, .matched = statics.size() + all->matched};
  if (query.from) {
    TR_ASSIGN(window.before, search.count_before(scope, TimeRange::all(), *query.from));
    window.before += statics.size();
  }
  const auto matched = static_cast<int64_t>(window.matched);
  const int64_t wanted =
      static_cast<int64_t>(window.before) + std::clamp(query.offset, -matched, matched);
  window.first = std::clamp<int64_t>(wanted, 0, std::max<int64_t>(0, matched - query.count));

  const auto count = static_cast<size_t>(query.count);
  for (size_t at = window.first; at < statics.size() && window.lines.size() < count; ++at)
    window.lines.push_back(statics[at]);
  uint64_t skip = window.first - std::min<uint64_t>(window.first, statics.size());
  TR_TRY(search.read(scope, TimeRange::all(), skip, count, window.lines));

  for (const std::string& topic : source.topics) {
    const auto& held = scope.topic(source.store, {topic, "", source.timeline, TimeRange::all()});
    window.collected.include(held.on(source.timeline).gap.times);
  }
  return window;
}

}  // namespace tailrace::views
