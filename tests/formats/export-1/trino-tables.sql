-- Written by tailrace export, for a Hive catalog with hive.timestamp-precision=NANOSECONDS.
-- Run it again whenever it changes.
CREATE SCHEMA IF NOT EXISTS "tailrace";

CREATE TABLE IF NOT EXISTS "tailrace"."calibration" (
  "log_time" timestamp(9),
  "publish_time" timestamp(9),
  "recording" varchar,
  "fx" bigint,
  "fy" bigint,
  "_sequence" bigint,
  "_raw" varbinary,
  "_error" varchar,
  "_static_since" timestamp(9),
  "robot" varchar,
  "day" date
) WITH (
  format = 'PARQUET',
  partitioned_by = ARRAY['robot', 'day'],
  external_location = 's3://fleet/lake/topic=%2Fcalibration'
);
CALL system.sync_partition_metadata('tailrace', 'calibration', 'FULL');

CREATE TABLE IF NOT EXISTS "tailrace"."n" (
  "log_time" timestamp(9),
  "publish_time" timestamp(9),
  "recording" varchar,
  "time_ns" bigint,
  "n" bigint,
  "_sequence" bigint,
  "_raw" varbinary,
  "_error" varchar,
  "robot" varchar,
  "day" date
) WITH (
  format = 'PARQUET',
  partitioned_by = ARRAY['robot', 'day'],
  external_location = 's3://fleet/lake/topic=%2Fn'
);
CALL system.sync_partition_metadata('tailrace', 'n', 'FULL');

CREATE TABLE IF NOT EXISTS "tailrace"."speed" (
  "log_time" timestamp(9),
  "publish_time" timestamp(9),
  "frame" bigint,
  "recording" varchar,
  "value" double,
  "values" array(double),
  "_sequence" bigint,
  "_raw" varbinary,
  "_error" varchar,
  "robot" varchar,
  "day" date
) WITH (
  format = 'PARQUET',
  partitioned_by = ARRAY['robot', 'day'],
  external_location = 's3://fleet/lake/topic=%2Fspeed'
);
CALL system.sync_partition_metadata('tailrace', 'speed', 'FULL');
