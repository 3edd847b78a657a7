include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

set(layers base types mcap log)
if(TARGET tailrace::live)
  list(APPEND layers live)
endif()
# Each goes on the lowest layers that need it, so that a linker meets it after all its users.
target_link_libraries(tailrace_base INTERFACE "$<INSTALL_INTERFACE:tailrace::sdk_libraries>")
if(TAILRACE_ENGINE)
  list(APPEND layers live_client columns decode store archetypes source cache views sql metrics engine)
  foreach(layer columns live_client)
    target_link_libraries(tailrace_${layer} INTERFACE "$<INSTALL_INTERFACE:tailrace::engine_libraries>")
  endforeach()
  install(TARGETS tailrace)

  # For tools/packages, which cannot tell these from the programs.
  get_property(libraries GLOBAL PROPERTY TAILRACE_LOADED_ON_USE)
  list(JOIN libraries "\n" libraries)
  file(WRITE "${PROJECT_BINARY_DIR}/loaded_on_use.txt" "${libraries}")
endif()

list(TRANSFORM layers PREPEND tailrace_)
install(TARGETS ${layers} EXPORT tailraceTargets INCLUDES DESTINATION "${CMAKE_INSTALL_INCLUDEDIR}")
install(DIRECTORY include/tailrace TYPE INCLUDE)

set(package_folder "${CMAKE_INSTALL_LIBDIR}/cmake/tailrace")
install(EXPORT tailraceTargets NAMESPACE tailrace:: DESTINATION "${package_folder}")
# A program that was written against one release works with every later one.
write_basic_package_version_file(tailraceConfigVersion.cmake COMPATIBILITY AnyNewerVersion)
install(FILES cmake/tailraceConfig.cmake "${PROJECT_BINARY_DIR}/tailraceConfigVersion.cmake"
  DESTINATION "${package_folder}")
