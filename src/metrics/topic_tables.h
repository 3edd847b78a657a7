#pragma once

#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "cache/scope.h"
#include "sql/table.h"

namespace tailrace::metrics {

/// Some of one topic's rows in one recording.
struct Bucket {
  cache::StoreId store = 0;
  const RecordingInfo* recording = nullptr;
  std::optional<TimeRange> times;  ///< Of log time. Nothing for the static rows.
};

/// Makes the tables of the topics that a view names, and has a scope record what they hold. All
/// scopes must be of the moment of the one that it was made with.
class TopicTables {
 public:
  using TablePtr = std::shared_ptr<const sql::Table>;

  /// `words` are as sql::underscored_words(). What is no topic among `names` is passed over.
  static Result<TopicTables> make(cache::Scope& scope, const std::set<std::string>& names,
                                  const std::set<std::string>& words);

  /// Of the topics' columns. An answer that is keyed by it need not depend on their schemas.
  const std::string& fingerprint() const { return fingerprint_; }
  bool has(const std::string& topic) const { return columns_.contains(topic); }

  /// With no rows, so that nothing depends on them.
  Result<TablePtr> empty(cache::Scope& scope, const std::string& topic) const;
  /// Of all recordings. With a window, only the temporal rows in it.
  Result<TablePtr> whole(cache::Scope& scope, const std::string& topic,
                         std::optional<TimeRange> window) const;
  /// The topic must be one that it has().
  TablePtr of(cache::Scope& scope, const std::string& topic, const Bucket& bucket) const;

  /// Where its topics lack rows.
  std::vector<CollectedSpan> collected(cache::Scope& scope, TimeRange window) const;

 private:
  Result<std::vector<sql::TableColumn>> columns_of(cache::Scope& scope,
                                                   const std::string& topic) const;

  std::set<std::string> words_;
  std::map<std::string, std::vector<sql::TableColumn>> columns_;
  std::string fingerprint_;
};

/// Depends on the topic's static rows, and on its others in `times`.
const store::Topic& read_topic(cache::Scope& scope, cache::StoreId store, const std::string& topic,
                               TimeRange times);

}  // namespace tailrace::metrics
