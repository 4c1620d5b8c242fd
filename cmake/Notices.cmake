# Installs the licence notices of what is linked into the binaries or embedded in them, from Debian's packages.
# MISSING_NOTICES names those that this system lacks. Installing goes on without them, but packaging does not.

# Each is the notice's name and its package. GCC may come from elsewhere, but its libraries' terms are the same.
set(notices
    LLVM llvm-22-dev
    Clang libclang-22-dev
    libclc libclc-22
    SPIRV-Tools spirv-tools
    SPIRV-Headers spirv-headers
    OpenCL-Headers opencl-c-headers
    OpenCL-CLHPP opencl-clhpp-headers
    CLI11 libcli11-dev
    nlohmann-json nlohmann-json3-dev
    zlib zlib1g-dev
    zstd libzstd-dev
    libdrm libdrm-dev
    libstdc++-and-libgcc libstdc++6
    glibc-startup-files libc6-dev)

set(MISSING_NOTICES "")
set(licences "")
while(notices)
  list(POP_FRONT notices name package)
  if(NOT EXISTS /usr/share/doc/${package}/copyright)
    list(APPEND MISSING_NOTICES ${name})
    continue()
  endif()
  file(REAL_PATH /usr/share/doc/${package}/copyright notice)
  install(FILES ${notice} DESTINATION ${CMAKE_INSTALL_DOCDIR}/third-party RENAME ${name}.txt)
  file(READ ${notice} text)
  string(REGEX MATCHALL "/usr/share/common-licenses/[A-Za-z0-9.-]*[A-Za-z0-9]" cited "${text}")
  list(APPEND licences ${cited})
endwhile()

# The notices only point at the common licences, which a system other than Debian does not have.
list(REMOVE_DUPLICATES licences)
foreach(licence IN LISTS licences)
  cmake_path(GET licence FILENAME name)
  file(REAL_PATH ${licence} text)
  install(FILES ${text} DESTINATION ${CMAKE_INSTALL_DOCDIR}/third-party/common-licenses RENAME ${name})
endforeach()
