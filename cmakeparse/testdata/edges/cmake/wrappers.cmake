macro(link_it target)
  target_link_libraries(${target} ${ARGN})
endmacro()

function(make_library name)
  add_library(${name} SHARED ${SRC})
  link_it(${name} ${ARGN})
endfunction()

function(add_from_function dir)
  add_subdirectory(${dir})
  link_it(raw PRIVATE after_${dir})
endfunction()
