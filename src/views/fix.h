#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "views/globe.h"
#include "views/message.h"

namespace tailrace::views {

/// The members of a message that say where it is.
struct FixCells {
  static constexpr std::string_view rerun_field = "GeoPoints:positions";

  columns::Cell latitude;
  columns::Cell longitude;
  columns::Cell status;
  columns::Cell rerun_positions;

  static FixCells of(const store::Latest& message);

  /// How many places it claims.
  size_t size() const;
  /// Nothing if that one is no place, or the receiver had no fix.
  std::optional<Place> place(size_t index) const;
};

/// The field that each of a track's rows writes. Empty if these are not the fields of a fix.
std::string_view position_field(const Fields& fields);

/// Fails unless the topic may hold fixes.
Status check_fixes(cache::Scope& scope, cache::StoreId store, const std::string& topic);

struct Fix {
  std::optional<Time> time;    ///< Nothing if it is static.
  std::optional<Place> place;  ///< Nothing if the receiver had no fix.
  std::optional<double> altitude;
  /// The radius in metres that holds the true place at least 95% of the time.
  std::optional<double> accuracy;

  size_t bytes() const { return sizeof *this; }
};

/// Of several places in one message, the last.
View<Fix> fix(cache::Scope& scope, const MessageQuery& query);

}  // namespace tailrace::views
