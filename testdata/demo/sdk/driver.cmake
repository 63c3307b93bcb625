# Stands in for find_package(CUDAToolkit). Like NVIDIA's, the stub is a file named libcuda.so
# whose SONAME is libcuda.so.1, a file that only a machine with the driver has.
set(stub "${CMAKE_BINARY_DIR}/sdk/stubs/libcuda.so")

if(NOT EXISTS "${stub}")
    file(MAKE_DIRECTORY "${CMAKE_BINARY_DIR}/sdk/stubs")
    execute_process(
        COMMAND "${CMAKE_C_COMPILER}" -shared -fPIC -Wl,-soname,libcuda.so.1
                -o "${stub}" "${CMAKE_CURRENT_LIST_DIR}/stub.c"
        RESULT_VARIABLE failed)
    if(failed)
        message(FATAL_ERROR "Cannot compile the driver stub: ${failed}")
    endif()
endif()

add_library(CUDA::cuda_driver UNKNOWN IMPORTED)
set_target_properties(CUDA::cuda_driver PROPERTIES
    IMPORTED_LOCATION "${stub}"
    INTERFACE_INCLUDE_DIRECTORIES "${CMAKE_CURRENT_LIST_DIR}")
