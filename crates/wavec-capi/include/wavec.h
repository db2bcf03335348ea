// wavec compiles LLVM IR to AMD GPU code objects. This file is generated from crates/wavec-capi/src/lib.rs.
//
// A function that can fail returns a status, and its last parameter takes a message. That parameter may be null. If it is
// not, it gets null after success, and otherwise a string to pass to wavec_free. Any other null pointer is refused as
// WAVEC_STATUS_INVALID, unless it stands for zero bytes. Strings are UTF-8, and end in a zero.

#ifndef WAVEC_H
#define WAVEC_H

#include <stddef.h>
#include <stdint.h>

// How a call ended. Later releases may add failures.
typedef enum {
  WAVEC_STATUS_OK = 0,
  // The input or an argument is wrong.
  WAVEC_STATUS_INVALID = 1,
  // The input may be right, but wavec does not compile it. A host can fall back to LLVM.
  WAVEC_STATUS_UNSUPPORTED = 2,
  // The input needs more of something than the hardware has, or than wavec allows.
  WAVEC_STATUS_LIMIT = 3,
  // wavec's own bug. The compiler can still be used.
  WAVEC_STATUS_INTERNAL = 4,
} WavecStatus;

// Compiles any number of modules. Threads can share one.
typedef struct WavecCompiler WavecCompiler;

// The settings that a compiler is made from.
typedef struct WavecOptions WavecOptions;

#ifdef __cplusplus
extern "C" {
#endif // __cplusplus

// This release, such as "0.1.0". Do not free it.
const char *wavec_version(void);

// Makes the options that give the best code object for a target, such as "gfx1100" or "gfx942:xnack-".
WavecStatus wavec_options_new(const char *target, WavecOptions **options, char **error);

// Sets one option. The first value of each is its default.
//
//     emit          hsaco, obj, asm, mir or ir
//     optimise      1, or 0 to leave out the middle end
//     fp-contract   0, or 1 to let any multiply and add fuse
//     verify        0, or 1 to check wavec's own work after every pass
//     jobs          0 for a thread on each core, or the most threads for one module
//     features      nothing, or a list such as +cumode,+wavefrontsize64
//     debug         nothing, or flags such as --disable-pass=licm --force-waits; the library prints nothing
WavecStatus wavec_options_set(WavecOptions *options, const char *name, const char *value, char **error);

// Adds a module, as text or bitcode, that defines what inputs only declare. The bytes are copied.
WavecStatus wavec_options_add_library(WavecOptions *options, const void *library, size_t library_size, char **error);

// Does nothing with null.
void wavec_options_free(WavecOptions *options);

// Makes a compiler, and opens its libraries. The options may then be changed or freed.
WavecStatus wavec_compiler_new(const WavecOptions *options, WavecCompiler **compiler, char **error);

// Does nothing with null.
void wavec_compiler_free(WavecCompiler *compiler);

// Compiles one module of LLVM IR, as text or bitcode. Pass the output to wavec_free; it is null after a failure. A zero
// follows its last byte, so text is also a string. A message starts with "LINE:COLUMN: " where the cause has a place.
WavecStatus wavec_compile(const WavecCompiler *compiler,
                          const void *input,
                          size_t input_size,
                          char **output,
                          size_t *output_size,
                          char **error);

// Frees an output or a message. Does nothing with null.
void wavec_free(void *pointer);

#ifdef __cplusplus
}  // extern "C"
#endif  // __cplusplus

#endif  /* WAVEC_H */
