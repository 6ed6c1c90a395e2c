# The installed tree, with its CMake package and pkg-config file. Every path in it is relative, so
# it can be moved. The plugins, kiln-clc and the samples' commands install themselves.
include(CMakePackageConfigHelpers)
include(cmake/InstallComponents.cmake)

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/Kiln)
set(generated ${PROJECT_BINARY_DIR}/package)

set_target_properties(kiln-headers PROPERTIES EXPORT_NAME headers)
set_target_properties(kiln-sdk PROPERTIES EXPORT_NAME sdk)
install(TARGETS kiln-library kiln-headers kiln-sdk EXPORT KilnTargets)
if(TARGET kiln-cli)
  install(TARGETS kiln-cli EXPORT KilnTargets)
endif()
install(DIRECTORY core/include/ sdk/plugin/include/ TYPE INCLUDE)
get_property(libraries GLOBAL PROPERTY KILN_COMPONENT_LIBRARIES)
foreach(library IN LISTS libraries)
  kiln_install_component(${library} ${package_folder} ${generated})
endforeach()
install(DIRECTORY sdk/examples DESTINATION ${CMAKE_INSTALL_DATADIR}/kiln)
install(DIRECTORY docs DESTINATION ${CMAKE_INSTALL_DATADIR}/doc/kiln OPTIONAL)
install(FILES README.md DESTINATION ${CMAKE_INSTALL_DATADIR}/doc/kiln OPTIONAL)

kiln_install_notice(nlohmann-json3-dev)

configure_package_config_file(cmake/KilnConfig.cmake.in ${generated}/KilnConfig.cmake
                              INSTALL_DESTINATION ${package_folder} NO_SET_AND_CHECK_MACRO)
write_basic_package_version_file(${generated}/KilnConfigVersion.cmake COMPATIBILITY SameMajorVersion)
install(EXPORT KilnTargets NAMESPACE Kiln:: DESTINATION ${package_folder})
file(GLOB functions CONFIGURE_DEPENDS cmake/Kiln*.cmake)
install(FILES ${generated}/KilnConfig.cmake ${generated}/KilnConfigVersion.cmake ${functions}
              cmake/plugin.map DESTINATION ${package_folder})

file(RELATIVE_PATH lib_to_include ${CMAKE_INSTALL_FULL_LIBDIR} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
configure_file(cmake/kiln.pc.in ${generated}/kiln.pc @ONLY)
install(FILES ${generated}/kiln.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)

if(PROJECT_IS_TOP_LEVEL)
  include(cmake/Package.cmake)
else()
  # Nothing links these, so a project that builds only its own target would be left without them.
  foreach(part kiln-cuda kiln-opencl kiln-spirv kiln-clc)
    if(TARGET ${part})
      add_dependencies(kiln-library ${part})
    endif()
  endforeach()
endif()
