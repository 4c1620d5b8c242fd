# CPack reads this once for each format.

if(CPACK_CRULLER_MISSING_NOTICES)
  message(FATAL_ERROR "A package must hold the licence notices of what is linked in, and this system has none for: "
                      "${CPACK_CRULLER_MISSING_NOTICES}. See cmake/Notices.cmake.")
endif()

if(CPACK_GENERATOR STREQUAL DEB)
  if(NOT IS_ABSOLUTE ${CPACK_CRULLER_ICD_DIR})
    message(FATAL_ERROR "CRULLER_ICD_DIR is ${CPACK_CRULLER_ICD_DIR}, so no loader would find the packaged driver. "
                        "Configure with -DCRULLER_ICD_DIR=/etc/OpenCL/vendors.")
  endif()
else()
  list(REMOVE_ITEM CPACK_COMPONENTS_ALL system_icd)
  set(CPACK_COMPONENT_INCLUDE_TOPLEVEL_DIRECTORY ON)
  # A file with an absolute destination would be written to this machine, not to the archive.
  set(CPACK_ERROR_ON_ABSOLUTE_INSTALL_DESTINATION ON)
endif()
