include("${PROJECT_SOURCE_DIR}/sdk/driver.cmake")

add_library(ggml-cuda pool.c)
target_link_libraries(ggml-cuda PRIVATE CUDA::cuda_driver)
