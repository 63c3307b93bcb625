add_executable(deep ${SRC})
foreach(item local left)
  link_it(deep PRIVATE ${item})
endforeach()
