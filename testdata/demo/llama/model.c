int ggml_reserve(long *memory);

int llama_load(void) {
    long weights = 0;
    return ggml_reserve(&weights);
}
