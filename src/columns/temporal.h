#pragma once

#include <cstdint>
#include <string>

/// ISO 8601 for the whole range of SQL's temporal types, which is far wider than a Time's.
/// Fractions have no trailing zeros. `per_second` is the number of ticks in a second.
namespace tailrace::columns {

/// Such as "2024-05-15". The extreme values, as DuckDB uses them, are "infinity" and "-infinity".
void append_date(std::string& out, int32_t days);

/// Such as "08:30:00.25".
void append_time_of_day(std::string& out, int64_t ticks, int64_t per_second);

/// Such as "2024-05-15T08:30:00.25Z", or an infinity as for dates.
void append_timestamp(std::string& out, int64_t ticks, int64_t per_second);

/// Such as "P1Y2M3DT4H5M6.5S". Each part has its own sign.
void append_interval(std::string& out, int32_t months, int32_t days, int64_t ticks,
                     int64_t per_second);

}  // namespace tailrace::columns
