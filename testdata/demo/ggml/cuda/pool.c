#include <cuda.h>

int ggml_cuda_reserve(long *memory) {
    if (cuDeviceGet(memory) || cuMemCreate(memory)) {
        return cuGetErrorString(memory);
    }
    return cuMemMap(memory) ? cuMemRelease(memory) : 0;
}
