# A miniature of llama.cpp's CUDA build, with the bug that stopped llama-server from linking.
cmake_minimum_required(VERSION 3.16)
project(demo C)

option(BUILD_SHARED_LIBS "Build shared libraries" ON)

add_subdirectory(ggml)
add_subdirectory(llama)
add_subdirectory(server)
