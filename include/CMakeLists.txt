# The host library, and the package that finds it once it is installed.
include(CMakePackageConfigHelpers)

add_library(host INTERFACE)
add_library(Cruller::host ALIAS host)
target_include_directories(host INTERFACE $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}>
                           $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
target_compile_features(host INTERFACE cxx_std_20)
target_link_libraries(host INTERFACE OpenCL::OpenCL)

set(package ${CMAKE_INSTALL_DATADIR}/cmake/Cruller)
configure_package_config_file(${PROJECT_SOURCE_DIR}/cmake/CrullerConfig.cmake.in CrullerConfig.cmake
                              INSTALL_DESTINATION ${package})
write_basic_package_version_file(CrullerConfigVersion.cmake COMPATIBILITY SameMinorVersion ARCH_INDEPENDENT)

install(DIRECTORY cruller TYPE INCLUDE COMPONENT host)
install(TARGETS host EXPORT CrullerTargets)
install(EXPORT CrullerTargets NAMESPACE Cruller:: DESTINATION ${package} COMPONENT host)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/CrullerConfig.cmake ${CMAKE_CURRENT_BINARY_DIR}/CrullerConfigVersion.cmake
        DESTINATION ${package} COMPONENT host)
