#include "views/fix.h"

#include "views/pieces.h"

namespace tailrace::views {
namespace {

using columns::Cell;

std::optional<double> finite(const Cell& cell) {
  const std::optional<double> value = cell.number();
  return value && std::isfinite(*value) ? value : std::nullopt;
}

std::optional<double> accuracy_of(const store::Latest& message) {
  // The root of the 95th percentile of chi-squared with two degrees of freedom.
  constexpr double deviations = 2.4477;
  const Cell type = message["position_covariance_type"];
  const Cell covariance = message["position_covariance"];
  const double east = finite(covariance.element(0)).value_or(0);
  const double mixed = finite(covariance.element(1)).value_or(0);
  const double north = finite(covariance.element(4)).value_or(0);
  const double greatest = (east + north) / 2 + std::hypot((east - north) / 2, mixed);
  const bool is_known = type.number() != 0.0 && type.text() != "UNKNOWN";
  if (is_known && greatest > 0 && std::isfinite(greatest)) return deviations * std::sqrt(greatest);
  const std::optional<double> stated = finite(message["err_horz"]);
  return stated > 0.0 ? stated : std::nullopt;
}

}  // namespace

FixCells FixCells::of(const store::Latest& message) {
  return {message["latitude"], message["longitude"], message["status"], message[rerun_field]};
}

size_t FixCells::size() const {
  return rerun_positions.is_null() ? 1 : static_cast<size_t>(rerun_positions.elements().count);
}

std::optional<Place> FixCells::place(size_t index) const {
  if (status["status"].number().value_or(0) < 0) return std::nullopt;
  const bool is_rerun = !rerun_positions.is_null();
  const Cell pair = rerun_positions.element(index);
  const std::optional<double> north = (is_rerun ? pair.element(0) : latitude).number();
  const std::optional<double> east = (is_rerun ? pair.element(1) : longitude).number();
  if (!north || !east || !Place{*north, *east}.is_valid()) return std::nullopt;
  return Place{*north, *east};
}

std::string_view position_field(const Fields& fields) {
  if (columns::find_field(fields, FixCells::rerun_field)) return FixCells::rerun_field;
  const bool has_both =
      columns::find_field(fields, "latitude") && columns::find_field(fields, "longitude");
  return has_both ? "latitude" : "";
}

Status check_fixes(cache::Scope& scope, cache::StoreId store, const std::string& topic) {
  return check_kind(
      scope, store, topic, [](const Fields& fields) { return !position_field(fields).empty(); },
      "a track", R"("latitude" and "longitude")");
}

View<Fix> fix(cache::Scope& scope, const MessageQuery& query) {
  TR_TRY(check_fixes(scope, query.store, query.topic));
  return resolve_message<Fix>(
      scope, {"fix"}, query, std::nullopt,
      [](cache::Scope&, const store::Latest& message) -> Result<Fix> {
        const FixCells cells = FixCells::of(message);
        const auto place = cells.size() == 0 ? std::nullopt : cells.place(cells.size() - 1);
        if (!place) return Fix{message.time};
        return Fix{message.time, place, finite(message["altitude"]), accuracy_of(message)};
      });
}

}  // namespace tailrace::views
