# Settings that every target of ours shares.
function(tailrace_configure target)
  target_include_directories(${target} PRIVATE "${PROJECT_SOURCE_DIR}/src")
  target_compile_options(${target} PRIVATE
    -Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wno-sign-conversion
    -Wno-missing-field-initializers -fno-semantic-interposition)
  # These layers are compiled as for a release, so ccache has them already. With the sanitizer,
  # libprotobuf's headers would also disagree with the prebuilt library.
  if(TAILRACE_THREAD_SANITIZER AND NOT target MATCHES "^tailrace_(archetypes|decode|metrics|views)$")
    target_compile_options(${target} PRIVATE -O1 -g1 -UNDEBUG -fsanitize=thread)
    target_link_options(${target} PUBLIC -fsanitize=thread)
    set_target_properties(${target} PROPERTIES COMPILE_WARNING_AS_ERROR OFF)
  endif()
endfunction()

# tailrace_layer(<name> SOURCES <file>... USES <target>... [HIDES <target>...]) makes the library
# tailrace::<name>. Its headers may include what it USES, and only its sources what it HIDES.
function(tailrace_layer name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;USES;HIDES")
  add_library(tailrace_${name} STATIC ${arg_SOURCES})
  add_library(tailrace::${name} ALIAS tailrace_${name})
  set_target_properties(tailrace_${name} PROPERTIES EXPORT_NAME ${name})
  tailrace_configure(tailrace_${name})
  target_compile_features(tailrace_${name} PUBLIC cxx_std_20)
  target_include_directories(tailrace_${name} PUBLIC "$<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>")
  # Once installed, other people's libraries come from tailraceConfig.cmake.
  foreach(target IN LISTS arg_USES)
    if(NOT target MATCHES "^tailrace::")
      set(target "$<BUILD_INTERFACE:${target}>")
    endif()
    target_link_libraries(tailrace_${name} PUBLIC ${target})
  endforeach()
  foreach(target IN LISTS arg_HIDES)
    target_link_libraries(tailrace_${name} PRIVATE "$<BUILD_INTERFACE:${target}>")
  endforeach()
endfunction()

# Makes the target external::<name> for a C library, since distributions differ in whether they
# ship its CMake files.
function(tailrace_import name header)
  find_path(TAILRACE_${name}_INCLUDE_DIR ${header} REQUIRED)
  find_library(TAILRACE_${name}_LIBRARY ${name} REQUIRED)
  add_library(external::${name} UNKNOWN IMPORTED GLOBAL)
  set_target_properties(external::${name} PROPERTIES
    IMPORTED_LOCATION "${TAILRACE_${name}_LIBRARY}"
    INTERFACE_INCLUDE_DIRECTORIES "${TAILRACE_${name}_INCLUDE_DIR}")
endfunction()

# Lets `source` load a library of tailrace_import() on first use, as TAILRACE_<name>_FILE.
function(tailrace_load_on_use target name source)
  target_include_directories(${target} SYSTEM PRIVATE "${TAILRACE_${name}_INCLUDE_DIR}")
  target_link_libraries(${target} PRIVATE ${CMAKE_DL_LIBS})
  file(REAL_PATH "${TAILRACE_${name}_LIBRARY}" path)
  string(REGEX REPLACE "^.*/(.*\\.so\\.[0-9]+)[.0-9]*$" "\\1" file "${path}")
  cmake_path(GET TAILRACE_${name}_LIBRARY PARENT_PATH folder)
  target_link_options(${target} INTERFACE "$<BUILD_INTERFACE:LINKER:-rpath,${folder}>")
  set_property(GLOBAL APPEND PROPERTY TAILRACE_LOADED_ON_USE "${file}")
  set_source_files_properties(${source} PROPERTIES
    COMPILE_DEFINITIONS TAILRACE_${name}_FILE="${file}")
endfunction()
