# What the driver shares with the tool that packs its builtins.
add_library(ir_basics STATIC compiler/importer.cpp compiler/ir_tools.cpp compiler/signature.cpp)
target_link_libraries(ir_basics PUBLIC llvm support)

add_executable(pack_builtins compiler/pack_builtins.cpp)
target_link_libraries(pack_builtins PRIVATE ir_basics)
set_target_properties(pack_builtins PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})

add_library(backend_files STATIC)
embed_files(backend_files openClBaseHeader ${OPENCL_BASE_HEADER} builtinLibrary ${BUILTIN_LIBRARY}
            openClInstructionGrammar ${SPIRV_OPENCL_GRAMMAR})
add_dependencies(backend_files builtin_library)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
list(FILTER sources EXCLUDE REGEX "compiler/(importer|ir_tools|signature|pack_builtins).cpp")
add_library(backend STATIC ${sources})
target_link_libraries(backend PUBLIC support PRIVATE ir_basics backend_files ${SPIRV_TOOLS_ARCHIVE})
