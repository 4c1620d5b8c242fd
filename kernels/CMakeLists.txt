# Compiles the builtins to bitcode, and packs them with libclc's into the library that the driver embeds.

file(GLOB_RECURSE sources RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/builtins CONFIGURE_DEPENDS builtins/*.cl)
foreach(source IN LISTS sources)
  cmake_path(GET source PARENT_PATH set)
  if(NOT set)
    set(set common)
  endif()
  string(REPLACE "/" "_" name ${source})
  set(bitcode ${CMAKE_CURRENT_BINARY_DIR}/${name}.bc)
  add_custom_command(
    OUTPUT ${bitcode}
    COMMAND ${CLANG} --target=spir64 -cl-std=CL3.0 -cl-no-stdinc -include opencl-c.h -I${PROJECT_SOURCE_DIR} -O2
            -fno-strict-aliasing -fno-vectorize -fno-slp-vectorize -Wall -Wno-unused-function -Werror -emit-llvm -c
            -MD -MF ${bitcode}.d ${CMAKE_CURRENT_SOURCE_DIR}/builtins/${source} -o ${bitcode}
    DEPENDS builtins/${source}
    DEPFILE ${bitcode}.d
    COMMENT "Compiling builtins ${source}")
  list(APPEND bitcodes ${bitcode})
  list(APPEND inputs ${set}=${bitcode})
endforeach()

set(BUILTIN_LIBRARY ${CMAKE_CURRENT_BINARY_DIR}/builtins.pack)
set(BUILTIN_LIBRARY ${BUILTIN_LIBRARY} PARENT_SCOPE)
add_custom_command(
  OUTPUT ${BUILTIN_LIBRARY}
  COMMAND ${CMAKE_COMMAND} -E env ASAN_OPTIONS=allow_user_poisoning=0:detect_container_overflow=0:detect_leaks=0
          $<TARGET_FILE:pack_builtins> ${BUILTIN_LIBRARY} libclc=${LIBCLC_BITCODE} ${inputs}
  DEPENDS pack_builtins ${bitcodes} ${LIBCLC_BITCODE}
  COMMENT "Packing the builtin library")
add_custom_target(builtin_library DEPENDS ${BUILTIN_LIBRARY})
