find_package(CLI11 CONFIG REQUIRED)
find_package(protobuf CONFIG REQUIRED)
# Under a sanitizer, Abseil would lay out its hash tables differently from the prebuilt libprotobuf.
set_property(TARGET protobuf::libprotobuf APPEND PROPERTY INTERFACE_COMPILE_DEFINITIONS NDEBUG_SANITIZER)
# mold takes what a shared library wants of std::string from the first archive that has a copy. That
# would link the whole engine, and load DuckDB at each start, where a program only reads messages.
if(CMAKE_LINKER_TYPE STREQUAL "MOLD" AND "stdc++" IN_LIST CMAKE_CXX_IMPLICIT_LINK_LIBRARIES)
  set_property(TARGET protobuf::libupb APPEND PROPERTY INTERFACE_LINK_OPTIONS "LINKER:--as-needed,-lstdc++")
endif()
find_package(simdjson CONFIG REQUIRED)
find_package(yaml-cpp CONFIG REQUIRED)
tailrace_import(bz2 bzlib.h)
tailrace_import(sqlite3 sqlite3.h)
# Not `Python`, which is the one that the package is built for, and may be another.
find_package(Python3 REQUIRED COMPONENTS Interpreter)
find_program(TAILRACE_NPM npm REQUIRED)

tailrace_import(assimp assimp/scene.h)
tailrace_import(curl curl/curl.h)
tailrace_import(png png.h)
tailrace_import(pq libpq-fe.h)
tailrace_import(turbojpeg turbojpeg.h)
tailrace_import(webpdecoder webp/decode.h)

# Only its headers, which describe and verify a binary schema.
find_path(TAILRACE_FLATBUFFERS_INCLUDE_DIR flatbuffers/reflection_generated.h REQUIRED)
add_library(external::flatbuffers INTERFACE IMPORTED)
target_include_directories(external::flatbuffers INTERFACE "${TAILRACE_FLATBUFFERS_INCLUDE_DIR}")

# Arrow: the library in PyPI's pyarrow if there is one, since it loads fastest; else the system's.
add_library(external::arrow INTERFACE IMPORTED)
execute_process(
  COMMAND "${Python3_EXECUTABLE}" -c "import pyarrow; print(pyarrow.__path__[0], end='')"
  OUTPUT_VARIABLE pyarrow_dir ERROR_QUIET)
file(GLOB pyarrow_library "${pyarrow_dir}/libarrow.so.*")
if(pyarrow_dir AND pyarrow_library)
  list(GET pyarrow_library 0 pyarrow_library)
  target_include_directories(external::arrow INTERFACE "${pyarrow_dir}/include")
  target_link_libraries(external::arrow INTERFACE "${pyarrow_library}")
else()
  find_package(Arrow CONFIG REQUIRED)
  target_link_libraries(external::arrow INTERFACE Arrow::arrow_shared)
endif()

# conda-forge's libduckdb has no header, so take it from DuckDB's own npm package. The C API is
# stable, so the versions need not match.
find_path(TAILRACE_duckdb_INCLUDE_DIR duckdb.h)
if(NOT TAILRACE_duckdb_INCLUDE_DIR)
  set(header_version 1.4.4)
  set(header_dir "${PROJECT_BINARY_DIR}/duckdb-${header_version}")
  set(header_in_package package/src/duckdb/src/include)
  if(NOT EXISTS "${header_dir}/${header_in_package}/duckdb.h")
    file(MAKE_DIRECTORY "${header_dir}")
    execute_process(COMMAND "${TAILRACE_NPM}" pack --silent --prefer-offline duckdb@${header_version}
      WORKING_DIRECTORY "${header_dir}" OUTPUT_QUIET COMMAND_ERROR_IS_FATAL ANY)
    file(ARCHIVE_EXTRACT INPUT "${header_dir}/duckdb-${header_version}.tgz"
      DESTINATION "${header_dir}" PATTERNS "${header_in_package}/duckdb.h")
  endif()
  set(TAILRACE_duckdb_INCLUDE_DIR "${header_dir}/${header_in_package}" CACHE PATH "" FORCE)
endif()
tailrace_import(duckdb duckdb.h)
