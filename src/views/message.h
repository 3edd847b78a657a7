#pragma once

#include <optional>
#include <string>

#include "archetypes/archetypes.h"
#include "base/errors.h"
#include "cache/scope.h"

// What the views of one message have in common.

namespace tailrace::views {

/// Names the message that a topic shows at a time.
struct MessageQuery {
  cache::StoreId store = 0;
  std::string topic;
  std::string timeline{log_time_timeline};
  Time at = max_time;
  /// An answer of more bytes is refused. Errors are not kept, so this is no part of a key.
  size_t room = SIZE_MAX;
};

/// Null if no row shows.
template <typename T>
using View = Result<std::shared_ptr<const T>>;

using archetypes::Kind;

Status check_decoded(const store::Latest& message);

/// Those of the query's topic, at any time.
const std::vector<store::ChannelPtr>& channels_of(cache::Scope& scope, const MessageQuery& query);
bool is_rerun_entity(cache::Scope& scope, const MessageQuery& query);

/// For an answer that has a part's error in place of that part. Errors are not kept, so then nor is
/// the answer that `scope` computes.
template <typename T>
View<T> share_unless_failed(cache::Scope& scope, Result<T> part) {
  if (part.ok()) return std::make_shared<const T>(*std::move(part));
  scope.do_not_cache();
  return part.status();
}

/// The cached Result<T> that `compute` makes of a scope and the message, as a store::Latest. A
/// Rerun entity is first made into our type for `kind`, if there is one. The answer is null while
/// the entity has nothing of that kind, and where `compute` gives an empty std::optional<T>.
template <typename T>
View<T> resolve_message(cache::Scope& scope, cache::Key key, const MessageQuery& query,
                        std::optional<Kind> kind, const auto& compute) {
  struct Answer {
    std::optional<T> value;
    size_t bytes() const { return value ? value->bytes() : sizeof *this; }
  };
  const auto answer_for = [&](cache::Scope& inner, const store::Latest& message) -> Result<Answer> {
    TR_TRY(check_decoded(message));
    if (kind && archetypes::lacks(message, *kind)) return Answer();
    TR_ASSIGN(const store::Latest converted, kind ? archetypes::convert(message, *kind) : message);
    Answer made;
    TR_ASSIGN(made.value, compute(inner, converted));
    return made;
  };
  TR_ASSIGN(const auto answer,
            scope.resolve_latest<Answer>(std::move(key), query.store,
                                         {query.topic, query.timeline, query.at}, answer_for));
  if (!answer || !answer->value) return nullptr;
  return std::shared_ptr<const T>(answer, &*answer->value);
}

/// Calls `read` with the query moved back to the message's own time, so that what it reads does not
/// reach to the head, where appending would evict it.
auto at_own_time(const MessageQuery& query, const store::Latest& message, const auto& read) {
  MessageQuery moved = query;
  moved.at = message.time.value_or(min_time);
  auto answer = read(moved);
  // A row that collection has spared answers only for later times.
  return answer.status().code() == StatusCode::collected ? read(query) : answer;
}

/// Reads a message's members, on behalf of a view that wants it to be a `kind`, such as "an image".
/// Types are told by their members, since each has several names and a name proves nothing.
class Members {
 public:
  Members(const store::Latest& message, std::string_view kind) : message_(message), kind_(kind) {}

  Result<Bytes> blob(std::string_view name) const;
  Result<std::string> text(std::string_view name) const;
  Result<uint32_t> count(std::string_view name) const;
  Result<std::vector<columns::Cell>> list(std::string_view name) const;
  /// At the top, or in a ROS header. Empty if it has none.
  std::string frame_id() const;

 private:
  Status lacks(std::string_view name, std::string_view type) const;

  const store::Latest& message_;
  const std::string_view kind_;
};

}  // namespace tailrace::views
