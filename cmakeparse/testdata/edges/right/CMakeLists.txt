add_library(local STATIC IMPORTED)
set_property(TARGET local PROPERTY IMPORTED_LOCATION /vendor/libright.a)

function(add_library name)
  _add_library(${name} ${ARGN})
endfunction()
make_library(right PRIVATE local)
