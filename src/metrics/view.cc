#include "metrics/view.h"

#include <algorithm>
#include <set>

#include "metrics/filter.h"

namespace tailrace::metrics {
namespace {

Status read_texts(const YamlMap& map,
                  std::initializer_list<std::pair<std::string_view, Placed*>> targets) {
  for (const auto& [key, target] : targets) {
    TR_ASSIGN(*target, map.text(key));
  }
  return {};
}

Status read_labels(const YamlMap& map,
                   std::initializer_list<std::pair<std::string_view, std::string*>> targets) {
  for (const auto& [key, target] : targets) {
    TR_ASSIGN(const Placed label, map.text(key));
    if (!label.empty()) *target = label.text;
  }
  return {};
}

Status read_field(const YamlMap& map, MetricsField& field) {
  return read_labels(map, {{"name", &field.name},
                           {"label", &field.display_name},
                           {"display_name", &field.display_name},
                           {"description", &field.description},
                           {"format_preset", &field.format_preset},
                           {"format_d3", &field.format_d3}});
}

/// Dimensions and measures become columns of one table, and keys of a filter.
Status claim_name(const std::string& name, const Place& place, std::set<std::string>& taken) {
  if (name.empty()) return place.error("a name is needed");
  if (name == "and" || name == "or") return place.error("filters need the word \"", name, '"');
  if (taken.insert(ascii_lower(name)).second) return {};
  return place.error("the name \"", printable(name), "\" is taken");
}

Result<Dimension> read_dimension(const YamlMap& map) {
  TR_TRY(map.allow_only({"name", "column", "expression", "display_name", "label", "description"}));
  Dimension dimension;
  TR_TRY(read_field(map, dimension));
  TR_TRY(read_texts(map, {{"column", &dimension.column}, {"expression", &dimension.expression}}));
  if (!dimension.column.empty() && !dimension.expression.empty())
    return dimension.expression.place.error("give a column or an expression, not both");
  if (dimension.name.empty()) dimension.name = dimension.column.text;
  if (dimension.column.empty() && dimension.expression.empty())
    dimension.column = {dimension.name, map.place("name")};
  return dimension;
}

Result<Measure> read_measure(const YamlMap& map) {
  TR_TRY(map.allow_only({"name", "expression", "type", "requires", "treat_nulls_as", "display_name",
                         "label", "description", "format_preset", "format_d3"}));
  Measure measure;
  Placed type;
  Placed for_nulls;
  TR_TRY(read_field(map, measure));
  TR_TRY(read_texts(
      map, {{"expression", &measure.expression}, {"type", &type}, {"treat_nulls_as", &for_nulls}}));
  if (measure.expression.empty())
    return measure.expression.place.error("a measure needs one, such as avg(volts)");
  if (!type.empty() && type.text != "simple" && type.text != "derived")
    return type.place.error("expected simple or derived");
  if (!type.empty() && (type.text == "derived") != map.has("requires"))
    return type.place.error("a derived measure, and no other, lists the measures that it requires");
  if (for_nulls.empty()) return measure;
  measure.treat_nulls_as = parse_number(for_nulls.text);
  if (is_null(measure.treat_nulls_as)) return for_nulls.place.error("expected a number");
  return measure;
}

Status link_measures(std::vector<Measure>& measures, const std::vector<YamlMap>& maps) {
  std::vector<std::string> names(measures.size());
  std::ranges::transform(measures, names.begin(), &Measure::name);
  for (size_t i = 0; i < measures.size(); ++i) {
    TR_ASSIGN(const auto required, maps[i].texts("requires"));
    for (const std::string& name : required) {
      const auto found = std::ranges::find(names, name);
      if (found == names.end())
        return maps[i].place("requires").error(unknown_name("measure", name, names).message());
      measures[i].required.push_back(found - names.begin());
    }
  }
  // Only in a cycle do the depths never settle.
  for (bool grew = true; std::exchange(grew, false);) {
    for (size_t i = 0; i < measures.size(); ++i) {
      for (const size_t other : measures[i].required) {
        if (measures[i].depth > measures[other].depth) continue;
        measures[i].depth = measures[other].depth + 1;
        grew = true;
      }
      if (measures[i].depth >= std::ssize(measures))
        return maps[i].place("requires").error("the measures require each other in a cycle");
    }
  }
  return {};
}

Status read_fields(const YamlMap& file, View& view) {
  std::set<std::string> taken = {ascii_lower(view.timeseries.text)};
  TR_ASSIGN(const auto dimensions, file.maps("dimensions"));
  for (const YamlMap& map : dimensions) {
    TR_ASSIGN(view.dimensions.emplace_back(), read_dimension(map));
    TR_TRY(claim_name(view.dimensions.back().name, map.place("name"), taken));
  }
  TR_ASSIGN(const auto measures, file.maps("measures"));
  if (measures.empty()) return file.place("measures").error("a view needs at least one");
  for (const YamlMap& map : measures) {
    TR_ASSIGN(view.measures.emplace_back(), read_measure(map));
    TR_TRY(claim_name(view.measures.back().name, map.place("name"), taken));
  }
  return link_measures(view.measures, measures);
}

Result<CacheSettings> read_cache(const YamlMap& file) {
  TR_ASSIGN(const YamlMap map, file.map("cache"));
  TR_TRY(map.allow_only({"enabled", "key_sql", "key_ttl"}));
  CacheSettings cache{.place = file.place("cache")};
  Placed ttl;
  TR_ASSIGN(cache.enabled, map.flag("enabled"));
  TR_TRY(read_texts(map, {{"key_sql", &cache.key_sql}, {"key_ttl", &ttl}}));
  cache.key_sql.text = without_terminator(cache.key_sql.text);
  if (ttl.empty()) return cache;
  const Result<Period> period = parse_period(ttl.text);
  if (!period.ok()) return ttl.place.error(period.status().message());
  cache.key_ttl = period->roughly();
  return cache;
}

Status read_table(const YamlMap& file, View& view) {
  TR_TRY(read_texts(
      file, {{"connector", &view.connector}, {"table", &view.table}, {"model", &view.model}}));
  if (view.table.empty() && view.model.empty())
    return view.table.place.error("a view needs a table, or else a model");
  if (!view.table.empty() && !view.model.empty())
    return view.model.place.error("give a table or a model, not both");
  for (const char* key : {"database_schema", "database"}) {
    TR_ASSIGN(const Placed part, file.text(key));
    if (part.empty()) continue;
    if (view.table.empty()) return part.place.error("this goes with a table, not a model");
    view.table.text = concat(part.text, '.', view.table.text);
  }
  return {};
}

Status read_time(const YamlMap& file, View& view) {
  Placed day;
  TR_TRY(read_texts(file, {{"timeseries", &view.timeseries},
                           {"watermark", &view.watermark},
                           {"smallest_time_grain", &view.smallest_time_grain},
                           {"first_day_of_week", &day}}));
  if (!view.watermark.empty() && view.timeseries.empty())
    return view.watermark.place.error("this needs a timeseries");
  if (!view.smallest_time_grain.empty()) {
    const Result<Grain> grain = parse_grain(view.smallest_time_grain.text);
    if (!grain.ok()) return view.smallest_time_grain.place.error(grain.status().message());
  }
  if (!day.empty()) view.first_day_of_week = parse_integer<int>(day.text).value_or(0);
  if (view.first_day_of_week < 1 || view.first_day_of_week > 7)
    return day.place.error("expected 1 for Monday, up to 7 for Sunday");
  return {};
}

}  // namespace

Result<View> parse_view(const YamlMap& file) {
  TR_TRY(check_version(file));
  TR_ASSIGN(const Placed type, file.text("type"));
  if (!type.empty() && type.text != "metrics_view")
    return type.place.error("expected metrics_view, not ", printable(type.text));
  TR_TRY(file.allow_only({"type", "version", "display_name", "title", "description", "connector",
                          "database", "database_schema", "table", "model", "timeseries",
                          "watermark", "smallest_time_grain", "first_day_of_week", "dimensions",
                          "measures", "cache"}));
  View view;
  TR_TRY(read_labels(file, {{"title", &view.display_name},
                            {"display_name", &view.display_name},
                            {"description", &view.description}}));
  TR_TRY(read_table(file, view));
  TR_TRY(read_time(file, view));
  TR_TRY(read_fields(file, view));
  TR_ASSIGN(view.cache, read_cache(file));
  return view;
}

std::string without_terminator(std::string_view sql) {
  // Only blanks and comments may follow it.
  const size_t semicolon = sql.rfind(';');
  if (semicolon == std::string_view::npos) return std::string(sql);
  for (size_t at = semicolon + 1;; at = sql.find('\n', at)) {
    at = sql.find_first_not_of(" \t\r\n", at);
    if (at == std::string_view::npos) return without_terminator(sql.substr(0, semicolon));
    if (!sql.substr(at).starts_with("--")) return std::string(sql);
  }
}

}  // namespace tailrace::metrics
