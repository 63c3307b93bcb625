int llama_load(void);

int main(void) { return llama_load(); }
