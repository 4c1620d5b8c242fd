# embed_files(TARGET SYMBOL FILE [SYMBOL FILE]...) puts each file's bytes in TARGET, between the symbols
# SYMBOL_begin and SYMBOL_end. support/embedding.hpp reads them.
function(embed_files target)
  set(assembly ".section .note.GNU-stack, \"\", @progbits\n.section .rodata\n")
  while(ARGN)
    list(POP_FRONT ARGN symbol file)
    string(APPEND assembly ".globl ${symbol}_begin, ${symbol}_end\n.hidden ${symbol}_begin, ${symbol}_end\n"
           ".balign 16\n${symbol}_begin:\n.incbin \"${file}\"\n${symbol}_end:\n")
    list(APPEND files ${file})
  endwhile()
  set(source ${CMAKE_CURRENT_BINARY_DIR}/${target}_embedded.S)
  file(CONFIGURE OUTPUT ${source} CONTENT "${assembly}" @ONLY)
  set_source_files_properties(${source} PROPERTIES OBJECT_DEPENDS "${files}")
  target_sources(${target} PRIVATE ${source})
endfunction()
