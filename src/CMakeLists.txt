file(GLOB sources CONFIGURE_DEPENDS transfer/*.cpp)
add_library(transfer STATIC ${sources})
target_link_libraries(transfer PUBLIC support)

file(GLOB sources CONFIGURE_DEPENDS api/*.cpp core/*.cpp)
add_library(driver MODULE ${sources})
set_target_properties(driver PROPERTIES OUTPUT_NAME cruller LINK_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
target_link_libraries(driver PRIVATE transfer backend records)
target_include_directories(driver SYSTEM PRIVATE ${OpenCL_INCLUDE_DIRS})

set(internal ${PROJECT_SOURCE_DIR}/kernels/internal)
embed_files(driver transferKernel ${internal}/transfer.cl transferArguments ${internal}/transfer.h
            coalescedWalk ${internal}/coalesced.h spanWalk ${internal}/spans.h)

# -Bsymbolic keeps calls to the entry points here, not in the loader. nodelete keeps the code under running threads.
target_link_options(driver PRIVATE LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map
                    LINKER:-Bsymbolic,-z,nodelete,--wrap=__cxa_atexit)
if(NOT CRULLER_SANITIZE)
  target_link_options(driver PRIVATE LINKER:-z,defs)
endif()

file(GENERATE OUTPUT ${PROJECT_BINARY_DIR}/vendors/cruller.icd CONTENT "$<TARGET_FILE:driver>\n")

set(CRULLER_ICD_DIR /etc/OpenCL/vendors CACHE STRING "Where cruller.icd is installed; a relative path is below the prefix")
install(TARGETS driver LIBRARY DESTINATION ${CMAKE_INSTALL_LIBDIR})
# The file holds the library's full path, and the prefix may be chosen as late as `cmake --install --prefix`.
set(icd ${CMAKE_CURRENT_BINARY_DIR}/cruller.icd)
install(CODE "
  cmake_path(ABSOLUTE_PATH CMAKE_INSTALL_PREFIX NORMALIZE OUTPUT_VARIABLE library)
  cmake_path(APPEND library \"${CMAKE_INSTALL_LIBDIR}\" $<TARGET_FILE_NAME:driver>)
  file(REMOVE \"${icd}\") # An earlier install may have left it to root.
  file(WRITE \"${icd}\" \"\${library}\\n\")" COMPONENT system_icd)
install(FILES ${icd} DESTINATION ${CRULLER_ICD_DIR} COMPONENT system_icd)
