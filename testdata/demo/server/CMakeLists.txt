add_executable(llama-server main.c)
target_link_libraries(llama-server PRIVATE llama)
