find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module)
if(NOT nanobind_ROOT)
  execute_process(COMMAND "${Python_EXECUTABLE}" -m nanobind --cmake_dir
    OUTPUT_VARIABLE nanobind_ROOT OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
endif()
find_package(nanobind CONFIG REQUIRED)

# The build folder holds the package as Python imports it: the modules, and links to the rest.
set(package "${CMAKE_CURRENT_BINARY_DIR}/tailrace")
file(MAKE_DIRECTORY "${package}")
file(GLOB linked_files CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}"
  tailrace/*.py tailrace/*.pyi tailrace/py.typed)
foreach(name ${linked_files} sitecustomize.py)
  file(CREATE_LINK "${CMAKE_CURRENT_SOURCE_DIR}/${name}" "${CMAKE_CURRENT_BINARY_DIR}/${name}"
    SYMBOLIC)
endforeach()

# tailrace_python_module(<target> <module> <library> <source>...). Each has a domain of its own,
# since the modules do not share a libstdc++, and so cannot share nanobind's state.
function(tailrace_python_module target module library)
  nanobind_add_module(${target} NOMINSIZE NOSTRIP NB_SUPPRESS_WARNINGS NB_DOMAIN ${target}
    native/arguments.cc native/errors.cc native/gil.cc ${ARGN})
  tailrace_configure(${target})
  target_include_directories(${target} PRIVATE "${CMAKE_CURRENT_SOURCE_DIR}")
  target_compile_definitions(${target} PRIVATE TAILRACE_VERSION="${PROJECT_VERSION}")
  target_link_libraries(${target} PRIVATE ${library})
  # Another library in the process may have its own copy of ours.
  target_link_options(${target} PRIVATE "LINKER:--exclude-libs,ALL")
  set_target_properties(${target} PROPERTIES
    OUTPUT_NAME ${module} LIBRARY_OUTPUT_DIRECTORY "${package}")
  install(TARGETS ${target} LIBRARY DESTINATION tailrace COMPONENT python EXCLUDE_FROM_ALL)
endfunction()

tailrace_python_module(tailrace_python _native tailrace::log
  native/buffer.cc native/builtins.cc native/callback.cc native/classes.cc native/forward.cc
  native/json.cc native/loans.cc native/log_calls.cc native/module.cc native/options.cc
  native/outgoing.cc native/python_sink.cc native/recorder.cc native/shape.cc)
if(TARGET tailrace::live)
  target_sources(tailrace_python PRIVATE native/serving.cc)
  target_compile_definitions(tailrace_python PRIVATE TAILRACE_HAS_LIVE)
  target_link_libraries(tailrace_python PRIVATE tailrace::live)
endif()
# A library that was imported first, such as pyarrow, may have loaded an older libstdc++ than ours.
include(CheckLinkerFlag)
check_linker_flag(CXX -static-libstdc++ TAILRACE_HAS_STATIC_LIBSTDCXX)
if(TAILRACE_HAS_STATIC_LIBSTDCXX)
  target_link_options(tailrace_python PRIVATE -static-libstdc++)
endif()

if(TAILRACE_ENGINE)
  tailrace_python_module(tailrace_python_engine _engine tailrace::engine
    native/engine/calls.cc native/engine/database.cc native/engine/events.cc
    native/engine/handoff.cc native/engine/hub.cc native/engine/module.cc native/engine/options.cc
    native/engine/metrics.cc native/engine/plain.cc native/engine/subscribers.cc)
endif()
