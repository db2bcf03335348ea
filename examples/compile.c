// Compiles a file of LLVM IR through wavec's C library: compile IN.ll CPU OUT.hsaco

#include <stdio.h>
#include <stdlib.h>

#include <wavec.h>

static char *read_file(const char *path, size_t *size) {
    FILE *file = fopen(path, "rb");
    if (!file) return NULL;
    long length = fseek(file, 0, SEEK_END) ? -1 : ftell(file);
    char *bytes = length < 0 ? NULL : malloc(length + 1);
    rewind(file);
    if (bytes) *size = fread(bytes, 1, length, file);
    fclose(file);
    return bytes;
}

static int write_file(const char *path, const char *bytes, size_t size) {
    FILE *file = fopen(path, "wb");
    if (!file) return 0;
    size_t written = fwrite(bytes, 1, size, file);
    return fclose(file) == 0 && written == size;
}

int main(int argc, char **argv) {
    if (argc != 4) {
        fprintf(stderr, "usage: %s IN.ll CPU OUT.hsaco\n", argv[0]);
        return EXIT_FAILURE;
    }
    size_t input_size = 0, output_size = 0;
    char *input = read_file(argv[1], &input_size), *output = NULL, *error = NULL;
    if (!input) {
        perror(argv[1]);
        return EXIT_FAILURE;
    }

    WavecOptions *options = NULL;
    WavecCompiler *compiler = NULL;
    WavecStatus status = wavec_options_new(argv[2], &options, &error);
    if (!status) status = wavec_options_set(options, "jobs", "1", &error);
    if (!status) status = wavec_compiler_new(options, &compiler, &error);
    if (!status) status = wavec_compile(compiler, input, input_size, &output, &output_size, &error);

    int is_written = !status && write_file(argv[3], output, output_size);
    if (status) fprintf(stderr, "wavec %s: %s\n", wavec_version(), error);
    else if (!is_written) perror(argv[3]);

    wavec_free(error);
    wavec_free(output);
    wavec_compiler_free(compiler);
    wavec_options_free(options);
    free(input);
    return is_written ? EXIT_SUCCESS : EXIT_FAILURE;
}
