# All that a robot's build must provide. Keep this list short.
find_package(Threads REQUIRED)
tailrace_import(zstd zstd.h)
tailrace_import(lz4 lz4frame.h)
tailrace_import(deflate libdeflate.h)

# Only headers, and only for tailrace::live, which a build without the engine can do without.
find_path(TAILRACE_boost_INCLUDE_DIR boost/beast.hpp)
find_path(TAILRACE_json_INCLUDE_DIR nlohmann/json.hpp)
if(TAILRACE_boost_INCLUDE_DIR AND TAILRACE_json_INCLUDE_DIR)
  foreach(name boost json)
    add_library(external::${name} INTERFACE IMPORTED GLOBAL)
    target_include_directories(external::${name} INTERFACE "${TAILRACE_${name}_INCLUDE_DIR}")
  endforeach()
elseif(TAILRACE_ENGINE)
  message(FATAL_ERROR "The engine needs the headers of Boost and of nlohmann/json")
else()
  message(STATUS "Leaving out tailrace::live, which needs the headers of Boost and nlohmann/json")
endif()
