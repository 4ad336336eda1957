// With KNOWN_TARGET, comgr, which knows that one target. Without, hiprtc, which gives the file that
// STAND_IN_IMAGE names for any source.

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define SUCCEEDS(name) int name(void) { return 0; }

#ifdef KNOWN_TARGET

int amd_comgr_get_isa_count(size_t* out) { *out = 1; return 0; }
int amd_comgr_get_isa_name(size_t index, const char** out) { *out = "amdgcn-amd-amdhsa--" KNOWN_TARGET; return 0; }
SUCCEEDS(amd_comgr_get_isa_metadata)
SUCCEEDS(amd_comgr_destroy_metadata)

#else

static char image[1 << 20];
static size_t size;

int hiprtcCreateProgram(void** out) { *out = image; return 0; }
int hiprtcCompileProgram(void) {
    FILE* file = fopen(getenv("STAND_IN_IMAGE"), "rb");
    size = fread(image, 1, sizeof image, file);
    return fclose(file);
}
int hiprtcGetProgramLogSize(void* program, size_t* out) { *out = 0; return 0; }
int hiprtcGetCodeSize(void* program, size_t* out) { *out = size; return 0; }
int hiprtcGetCode(void* program, char* out) { memcpy(out, image, size); return 0; }
SUCCEEDS(hiprtcGetProgramLog)
SUCCEEDS(hiprtcDestroyProgram)

#endif
