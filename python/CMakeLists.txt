find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module)
execute_process(COMMAND "${Python_EXECUTABLE}" -m nanobind --cmake_dir
  OUTPUT_VARIABLE nanobind_ROOT OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
find_package(nanobind CONFIG REQUIRED)

nanobind_add_module(tailrace_python NOMINSIZE NOSTRIP NB_SUPPRESS_WARNINGS NB_DOMAIN tailrace
  native/arguments.cc native/buffer.cc native/builtins.cc native/callback.cc native/classes.cc
  native/errors.cc native/forward.cc native/gil.cc native/json.cc native/loans.cc
  native/log_calls.cc native/module.cc native/options.cc native/outgoing.cc native/python_sink.cc
  native/recorder.cc native/shape.cc)
tailrace_configure(tailrace_python)
target_include_directories(tailrace_python PRIVATE "${CMAKE_CURRENT_SOURCE_DIR}")
target_compile_definitions(tailrace_python PRIVATE TAILRACE_VERSION="${PROJECT_VERSION}")
target_link_libraries(tailrace_python PRIVATE tailrace::log)
# Another library in the process may have its own copy of the SDK.
target_link_options(tailrace_python PRIVATE "LINKER:--exclude-libs,ALL")
# One that was imported first, such as pyarrow, may have loaded an older libstdc++ than ours.
include(CheckLinkerFlag)
check_linker_flag(CXX -static-libstdc++ TAILRACE_HAS_STATIC_LIBSTDCXX)
if(TAILRACE_HAS_STATIC_LIBSTDCXX)
  target_link_options(tailrace_python PRIVATE -static-libstdc++)
endif()

# The build folder holds the package as Python imports it: the module, and links to the rest.
set(package "${CMAKE_CURRENT_BINARY_DIR}/tailrace")
set_target_properties(tailrace_python PROPERTIES
  OUTPUT_NAME _native LIBRARY_OUTPUT_DIRECTORY "${package}")
file(MAKE_DIRECTORY "${package}")
foreach(name __init__.py _arrays.py _batches.py _channel.py _classes.py _default.py _exit.py
             _json_schema.py _logging.py _messages.py _native.pyi _recording.py _sink.py _times.py
             py.typed)
  file(CREATE_LINK "${CMAKE_CURRENT_SOURCE_DIR}/tailrace/${name}" "${package}/${name}" SYMBOLIC)
endforeach()

install(TARGETS tailrace_python LIBRARY DESTINATION tailrace COMPONENT python EXCLUDE_FROM_ALL)
