add_subdirectory(cuda)

add_library(ggml backends.c)
target_link_libraries(ggml PUBLIC ggml-cuda)
