int ggml_cuda_reserve(long *memory);

int ggml_reserve(long *memory) { return ggml_cuda_reserve(memory); }
