tailrace_layer(sql
  SOURCES database.cc outline.cc parquet.cc part_reader.cc query.cc scan.cc session.cc table.cc
          untrusted.cc vectors.cc
  USES tailrace::store external::duckdb simdjson::simdjson)
