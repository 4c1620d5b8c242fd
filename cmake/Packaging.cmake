# The documents that are installed, and the packages: a .deb and a relocatable tarball. They take all that is installed,
# so this comes after every other install().

install(FILES README.md CHANGELOG.md TYPE DOC)
install(DIRECTORY docs TYPE DOC)
include(cmake/Notices.cmake)

# A tarball cannot know where it will lie. So its .icd file has a bare name, which `activate` puts on the search path.
file(GENERATE OUTPUT relocatable/cruller.icd CONTENT "$<TARGET_FILE_NAME:driver>\n")
configure_file(cmake/activate.sh relocatable/activate @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/relocatable/cruller.icd DESTINATION etc/OpenCL/vendors
        COMPONENT relocatable_icd EXCLUDE_FROM_ALL)
install(FILES ${PROJECT_BINARY_DIR}/relocatable/activate DESTINATION . COMPONENT relocatable_icd EXCLUDE_FROM_ALL)

set(CPACK_GENERATOR DEB TXZ)
set(CPACK_SOURCE_GENERATOR "")
set(CPACK_PROJECT_CONFIG_FILE ${PROJECT_SOURCE_DIR}/cmake/PackageFormats.cmake)
set(CPACK_VERBATIM_VARIABLES ON)
set(CPACK_PACKAGE_NAME cruller)
set(CPACK_PACKAGE_VENDOR ${PROJECT_NAME})
set(CPACK_PACKAGE_CONTACT ${PROJECT_NAME})
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "OpenCL 3.0 driver for NVIDIA GPUs and x86-64 CPUs")
set(CPACK_PACKAGE_DESCRIPTION "Cruller installs as an ICD beside any other OpenCL drivers, and needs no
compiler, LLVM or CUDA toolkit. With it come the cruller command, which
diagnoses and times OpenCL devices, and a C++ library for host programs.")
set(CPACK_PACKAGE_FILE_NAME cruller-${PROJECT_VERSION}-linux-${CMAKE_SYSTEM_PROCESSOR})
set(CPACK_PACKAGE_DIRECTORY ${PROJECT_BINARY_DIR}/packages)
set(CPACK_STRIP_FILES ON)
set(CPACK_INSTALL_DEFAULT_DIRECTORY_PERMISSIONS
    OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)
set(CPACK_CRULLER_MISSING_NOTICES "${MISSING_NOTICES}")
set(CPACK_CRULLER_ICD_DIR ${CRULLER_ICD_DIR})

set(CPACK_ARCHIVE_COMPONENT_INSTALL ON)
set(CPACK_COMPONENTS_GROUPING ALL_COMPONENTS_IN_ONE)

# cruller.icd is not a conffile: one that outlived the package would name a library that is gone.
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_COMPRESSION_TYPE xz)
set(CPACK_DEBIAN_PACKAGE_SECTION libs)
# Not dpkg-shlibdeps: with it CPack adds scripts that run ldconfig, which the driver does not need, and dpkg then keeps
# a record of the package after its removal.
execute_process(COMMAND getconf GNU_LIBC_VERSION OUTPUT_VARIABLE glibc)
string(REGEX MATCH "[0-9.]+" glibc "${glibc}")
set(CPACK_DEBIAN_PACKAGE_DEPENDS "libc6 (>= ${glibc}), ocl-icd-libopencl1 | libopencl1")
set(CPACK_DEBIAN_PACKAGE_PROVIDES opencl-icd)
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "clinfo, libcuda1, ocl-icd-opencl-dev, opencl-clhpp-headers")
include(CPack)
