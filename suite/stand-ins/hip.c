// AMD's runtime, as far as opening a device, copying and launching.
//
// | Macro | Meaning |
// |---|---|
// | VERSION | As hipRuntimeGetVersion gives it |
// | DEVICES | How many there are. They are partitions of one card that has no unique id |
// | FAILS_TO_START | The first call, whichever it is, says so, and later ones find no device |
//
// A launch runs out of scratch memory if its grid is 701 blocks wide, which is sticky as in HIP 7.

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#ifndef VERSION
#define VERSION 71500000
#endif
#ifndef DEVICES
#define DEVICES 1
#endif

enum { NO_DEVICE = 100, INVALID_DEVICE = 101, OUT_OF_RESOURCES = 701 };

static int fault;
static _Thread_local int current;

static int start(void) {
#ifdef FAILS_TO_START
    static int calls;
    return calls++ ? NO_DEVICE : INVALID_DEVICE;
#else
    return fault;
#endif
}
#define ENTER { int code = start(); if (code) return code; }

int hipRuntimeGetVersion(int* out) {
    if (start() == INVALID_DEVICE) return INVALID_DEVICE;
    *out = VERSION;
    return 0;
}
const char* hipGetErrorName(int code) { return "the stand-in's name"; }
const char* hipGetErrorString(int code) { return "the stand-in's text"; }
int hipGetDeviceCount(int* out) { ENTER; *out = DEVICES; return 0; }
int hipGetDevice(int* out) { ENTER; *out = current; return 0; }
int hipSetDevice(int device) { ENTER; current = device; return 0; }
int hipDeviceGetPCIBusId(char* out, int room, int device) { ENTER; snprintf(out, room, "0000:c1:00.%d", device); return 0; }

// By their offsets in hipDeviceProp_tR0600, whose layout is fixed.
int hipGetDevicePropertiesR0600(char* all, int device) {
    ENTER;
    memset(all, 0, 1472);
    strcpy(all, "Stand-in");
    strcpy(all + 256, "XX");                                                     // uuid
    memcpy(all + 288, (size_t[]){1 << 30, 64 << 10}, 16);                        // Memory, and shared memory
    memcpy(all + 308, (int[]){32}, 4);                                           // The wave
    memcpy(all + 320, (int[]){1024, 1024, 1024, 1024, 65535, 65535, 65535}, 28); // Blocks and grids
    memcpy(all + 388, (int[]){2}, 4);                                            // Pairs of compute units
    memcpy(all + 688, (int[]){1}, 4);                                            // Cooperative launches
    memcpy(all + 584, (int[]){0xc1}, 4);                                         // The PCI bus
    strcpy(all + 1160, "gfx1100");
    return 0;
}

#define SUCCEEDS(name) int name(void) { return start(); }
SUCCEEDS(hipInit)
SUCCEEDS(hipGetLastError)
SUCCEEDS(hipDeviceSynchronize)
SUCCEEDS(hipThreadExchangeStreamCaptureMode)
SUCCEEDS(hipDeviceGetStreamPriorityRange)
SUCCEEDS(hipStreamDestroy)
SUCCEEDS(hipStreamSynchronize)
SUCCEEDS(hipStreamQuery)
SUCCEEDS(hipStreamIsCapturing)
SUCCEEDS(hipStreamWaitEvent)
SUCCEEDS(hipEventDestroy)
SUCCEEDS(hipEventRecord)
SUCCEEDS(hipEventQuery)
SUCCEEDS(hipEventSynchronize)
SUCCEEDS(hipPointerGetAttributes)
SUCCEEDS(hipFree)
SUCCEEDS(hipHostFree)
SUCCEEDS(hipDestroyExternalMemory)
SUCCEEDS(hipModuleUnload)

#define CREATES(name) int name(void** out) { ENTER; *out = malloc(1); return 0; }
CREATES(hipStreamCreateWithPriority)
CREATES(hipEventCreateWithFlags)
CREATES(hipModuleGetFunction)

#define ALLOCATES(name) \
    int name(uintptr_t* out, size_t size) { ENTER; *out = ((uintptr_t)malloc(size + 256) + 255) & ~(uintptr_t)255; return 0; }
ALLOCATES(hipMalloc)
ALLOCATES(hipHostMalloc)
ALLOCATES(hipMallocManaged)

int hipHostGetDevicePointer(void** out, void* host) { ENTER; *out = host; return 0; }
int hipMemcpyAsync(void* dst, const void* src, size_t size) { ENTER; memcpy(dst, src, size); return 0; }
int hipMemsetD8Async(void* dst, uint8_t value, size_t count) { ENTER; memset(dst, value, count); return 0; }
int hipMemsetAsync(void* dst, int value, size_t count) { return hipMemsetD8Async(dst, value, count); }

// AMD's runtime for Windows has no code behind these.
int hipMemAdvise(void) { abort(); }
int hipMemPrefetchAsync(void) { abort(); }

// Any import is these bytes. As before ROCm 7.2, copies see a mapping as starting at the first.
static uint8_t exported[8] __attribute__((aligned(8))) = {1, 2, 3, 4, 5, 6, 7, 8};
int hipImportExternalMemory(void** out, const char* description) {
    ENTER;
    fprintf(stderr, "stand-in: imports type %d with flags %u\n", *(int*)description, *(unsigned*)(description + 32));
    *out = exported;
    return 0;
}
int hipExternalMemoryGetMappedBuffer(void** out, void* import) { ENTER; *out = import; return 0; }

int hipModuleLoadData(const void** out, const void* image) {
    ENTER;
    fprintf(stderr, "stand-in: loads the image at %p\n", image);
    *out = image;
    return 0;
}
int hipFuncGetAttribute(int* out, int attribute) { ENTER; *out = attribute == 0 ? 1024 : 0; return 0; }

// As for a kernel built with -mcumode: 8 blocks on each of the 4 compute units.
int hipModuleOccupancyMaxActiveBlocksPerMultiprocessor(int* out) { ENTER; *out = 8; return 0; }
int hipModuleOccupancyMaxPotentialBlockSize(int* grid, int* block, void* function, size_t shared, int limit) {
    ENTER;
    *grid = 32, *block = limit;
    return 0;
}
SUCCEEDS(hipModuleLaunchCooperativeKernel)

int hipModuleLaunchKernel(void* function, unsigned blocks) {
    ENTER;
    if (blocks == OUT_OF_RESOURCES) fault = OUT_OF_RESOURCES;
    return 0;
}
