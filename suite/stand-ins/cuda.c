// NVIDIA's driver, with two devices. It keeps the rules of cuda.h that HIP lacks:
//
// - Nothing works before cuInit, and most calls need a current context, which a thread lacks at first.
// - Memory, streams, events and modules belong to the context that made them.
//
// A broken rule gives CUDA's code and a line on stderr. Opening a device and launching are printed too.
// A launch whose first argument is a number from 200 to 999 makes that code its device's sticky error.

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#ifndef VERSION
#define VERSION 13000
#endif

enum { INVALID_VALUE = 1, NOT_INITIALIZED = 3, INVALID_DEVICE = 101, INVALID_CONTEXT = 201, INVALID_HANDLE = 400 };
enum { DEVICES = 2, MOST_ALLOCATIONS = 4096 };

typedef struct { int ordinal, is_active, has_peer_access, fault; } Context;
typedef struct { Context* context; } Handle;
typedef struct { char* start; size_t size; Context* context; int is_host; } Allocation;

static int is_initialised;
static Context contexts[DEVICES] = {{.ordinal = 0}, {.ordinal = 1}};
static _Thread_local Context* current;
static Allocation allocations[MOST_ALLOCATIONS];
static _Atomic int allocation_count;

#define REQUIRE(condition, code) \
    if (!(condition)) return fprintf(stderr, "stand-in: %s broke the rule %s\n", __func__, #condition), code
#define NEEDS_DEVICE(device) \
    REQUIRE(is_initialised, NOT_INITIALIZED); \
    if ((device) < 0 || (device) >= DEVICES) return INVALID_DEVICE
#define NEEDS_CONTEXT REQUIRE(current, INVALID_CONTEXT); if (current->fault) return current->fault
#define NEEDS_OWN(handle) NEEDS_CONTEXT; REQUIRE(!(handle) || (handle)->context == current, INVALID_HANDLE)

// The driver and its devices.

int cuInit(unsigned flags) { is_initialised = 1; return 0; }
int cuDriverGetVersion(int* out) { *out = VERSION; return 0; }
int cuGetErrorString(int code, const char** out) { *out = "the stand-in's text"; return 0; }
int cuDeviceGetCount(int* out) { NEEDS_DEVICE(0); *out = DEVICES; return 0; }
int cuDeviceGetName(char* out, int room, int device) {
    NEEDS_DEVICE(device);
    snprintf(out, room, "Stand-in %d", device);
    return 0;
}
int cuDeviceGetPCIBusId(char* out, int room, int device) {
    NEEDS_DEVICE(device);
    snprintf(out, room, "0000:%02X:00.0", 0xa0 + device);
    return 0;
}
int cuDeviceGetUuid_v2(char* out, int device) { NEEDS_DEVICE(device); memset(out, 1 + device, 16); return 0; }
int cuDeviceTotalMem_v2(size_t* out, int device) { NEEDS_DEVICE(device); *out = (size_t)(1 + device) << 30; return 0; }
int cuDeviceGetAttribute(int* out, int attribute, int device) {
    NEEDS_DEVICE(device);
    switch (attribute) {
        case 1: case 2: case 3: case 4: *out = 1024; break;    // Threads in a block.
        case 5: case 6: case 7: *out = 65535; break;           // Blocks in a grid.
        case 8: *out = 48 << 10; break;                        // Shared memory,
        case 97: *out = (100 + device) << 10; break;           // and the most that can be asked for.
        case 10: *out = 32; break;                             // The warp.
        case 33: *out = 0xa0 + device; break;                  // The PCI bus.
        case 75: *out = 8 + device; break;                     // sm_80, then sm_90.
        default: *out = 0;
    }
    return 0;
}
int cuDeviceCanAccessPeer(int* out, int device, int peer) { NEEDS_DEVICE(device); *out = device != peer; return 0; }

// Contexts.

int cuDevicePrimaryCtxRetain(Context** out, int device) {
    NEEDS_DEVICE(device);
    if (!contexts[device].is_active) fprintf(stderr, "stand-in: opened GPU %d\n", device);
    contexts[device].is_active = 1;
    *out = &contexts[device];
    return 0;
}
int cuDevicePrimaryCtxGetState(int device, unsigned* flags, int* is_active) {
    NEEDS_DEVICE(device);
    *flags = 0, *is_active = contexts[device].is_active;
    return 0;
}
int cuCtxSetCurrent(Context* context) { NEEDS_DEVICE(0); current = context; return 0; }
int cuCtxGetCurrent(Context** out) { *out = current; return is_initialised ? 0 : NOT_INITIALIZED; }
// Asking with no context is harmless, but compute-sanitizer counts it as one of the program's errors.
int cuCtxGetDevice(int* out) { REQUIRE(current, INVALID_CONTEXT); *out = current->ordinal; return 0; }
int cuCtxSynchronize(void) { NEEDS_CONTEXT; return 0; }
int cuCtxGetStreamPriorityRange(int* least, int* greatest) { NEEDS_CONTEXT; *least = *greatest = 0; return 0; }
int cuCtxEnablePeerAccess(Context* peer, unsigned flags) {
    NEEDS_CONTEXT;
    REQUIRE(peer == &contexts[1 - current->ordinal], INVALID_CONTEXT);
    return current->has_peer_access++ ? 704 : 0;
}

// Streams and events.

static int create(Handle** out) {
    NEEDS_CONTEXT;
    *out = malloc(sizeof(Handle));
    (*out)->context = current;
    return 0;
}
static int query(Handle* handle) { REQUIRE(current, INVALID_CONTEXT); return (handle ? handle->context : current)->fault; }
static int destroy(Handle* handle) { REQUIRE(current, INVALID_CONTEXT); free(handle); return 0; }

int cuStreamCreateWithPriority(Handle** out, unsigned flags, int priority) { return create(out); }
int cuStreamDestroy_v2(Handle* stream) { return destroy(stream); }
int cuStreamSynchronize(Handle* stream) { return query(stream); }
int cuStreamQuery(Handle* stream) { return query(stream); }
int cuStreamIsCapturing(Handle* stream, int* out) { *out = 0; return query(stream); }
int cuStreamWaitEvent(Handle* stream, Handle* event, unsigned flags) { return query(stream); }
int cuThreadExchangeStreamCaptureMode(int* mode) { *mode = 0; return 0; }
int cuLaunchHostFunc(Handle* stream, void (*function)(void*), void* data) { NEEDS_OWN(stream); function(data); return 0; }
int cuEventCreate(Handle** out, unsigned flags) { return create(out); }
int cuEventDestroy_v2(Handle* event) { return destroy(event); }
int cuEventQuery(Handle* event) { return query(event); }
int cuEventSynchronize(Handle* event) { return query(event); }
int cuEventRecord(Handle* event, Handle* stream) {
    NEEDS_CONTEXT;
    REQUIRE(event->context == (stream ? stream->context : current), INVALID_HANDLE);
    return 0;
}

// Memory.

static Allocation* find(const void* address) {
    for (Allocation* it = allocations; it < allocations + allocation_count; it++) {
        if ((uintptr_t)address - (uintptr_t)it->start < it->size) return it;
    }
    return NULL;
}
static int allocate(void** out, size_t size, int is_host) {
    NEEDS_CONTEXT;
    REQUIRE(size > 0 && allocation_count < MOST_ALLOCATIONS, INVALID_VALUE);
    // Never freed, so that no address is used twice.
    *out = (void*)(((uintptr_t)malloc(size + 256) + 255) & ~(uintptr_t)255);
    allocations[allocation_count++] = (Allocation){*out, size, current, is_host};
    return 0;
}
static int release(void* address, int is_host) {
    NEEDS_CONTEXT;
    Allocation* allocation = find(address);
    REQUIRE(allocation && allocation->start == address && allocation->is_host == is_host, INVALID_VALUE);
    allocation->size = 0;
    return 0;
}
static int is_on_device(const void* address) { return find(address) && !find(address)->is_host; }

int cuMemGetInfo_v2(size_t* free, size_t* total) { NEEDS_CONTEXT; *free = *total = (size_t)(1 + current->ordinal) << 30; return 0; }
int cuMemAlloc_v2(void** out, size_t size) { return allocate(out, size, 0); }
int cuMemHostAlloc(void** out, size_t size, unsigned flags) { return allocate(out, size, 1); }
int cuMemFree_v2(void* address) { return release(address, 0); }
int cuMemFreeHost(void* address) { return release(address, 1); }
int cuMemHostGetDevicePointer_v2(void** out, void* host, unsigned flags) { NEEDS_CONTEXT; *out = host; return 0; }
int cuPointerGetAttributes(unsigned count, const int* attributes, void** out, void* address) {
    Allocation* allocation = find(address);
    for (unsigned i = 0; i < count && allocation; i++) {
        if (attributes[i] == 2) *(int*)out[i] = allocation->is_host ? 1 : 2;
        if (attributes[i] == 3) *(void**)out[i] = address;
        if (attributes[i] == 9) *(int*)out[i] = allocation->context->ordinal;
    }
    return 0;
}
int cuMemcpyAsync(void* dst, const void* src, size_t size, Handle* stream) { NEEDS_OWN(stream); memcpy(dst, src, size); return 0; }
int cuMemcpyHtoDAsync_v2(void* dst, const void* src, size_t size, Handle* stream) {
    REQUIRE(find(dst) && !is_on_device(src), INVALID_VALUE);
    return cuMemcpyAsync(dst, src, size, stream);
}
int cuMemcpyDtoHAsync_v2(void* dst, const void* src, size_t size, Handle* stream) {
    REQUIRE(!is_on_device(dst) && find(src), INVALID_VALUE);
    return cuMemcpyAsync(dst, src, size, stream);
}
int cuMemcpyPeerAsync(void* dst, Context* to, const void* src, Context* from, size_t size, Handle* stream) {
    REQUIRE(find(dst) && find(dst)->context == to && find(src) && find(src)->context == from, INVALID_VALUE);
    return cuMemcpyAsync(dst, src, size, stream);
}
#define FILL(name, Element) \
    int name(Element* dst, Element value, size_t count, Handle* stream) { \
        NEEDS_OWN(stream); \
        while (count--) *dst++ = value; \
        return 0; \
    }
FILL(cuMemsetD8Async, uint8_t)
FILL(cuMemsetD16Async, uint16_t)
FILL(cuMemsetD32Async, uint32_t)

// Modules. A function's handle is its module's.

int cuModuleLoadData(Handle** out, const void* image) { return create(out); }
int cuModuleUnload(Handle* module) { NEEDS_OWN(module); return destroy(module); }
int cuModuleGetFunction(Handle** out, Handle* module, const char* name) { NEEDS_OWN(module); *out = module; return 0; }
int cuFuncGetAttribute(int* out, int attribute, Handle* function) { NEEDS_OWN(function); *out = attribute == 0 ? 1024 : 0; return 0; }
int cuFuncSetAttribute(Handle* function, int attribute, int value) {
    NEEDS_OWN(function);
    REQUIRE(attribute == 8 && value == (100 + current->ordinal) << 10, INVALID_VALUE);
    return 0;
}
typedef struct { unsigned grid[3], block[3], shared; Handle* stream; void* attributes; unsigned attribute_count; } Launch;
int cuLaunchKernelEx(const Launch* it, Handle* function, void** params, void** extra) {
    NEEDS_OWN(function);
    NEEDS_OWN(it->stream);
    REQUIRE(!params != !extra && it->attribute_count == 0, INVALID_VALUE);
    REQUIRE(!extra || (extra[0] == (void*)1 && extra[2] == (void*)2 && extra[4] == NULL), INVALID_VALUE);
    unsigned first = *(unsigned*)(params ? params[0] : extra[1]);
    fprintf(stderr, "stand-in: GPU %d runs %ux%ux%u blocks of %ux%ux%u with %u bytes, given %u\n", current->ordinal,
            it->grid[0], it->grid[1], it->grid[2], it->block[0], it->block[1], it->block[2], it->shared, first);
    if (first >= 200 && first <= 999) current->fault = first;
    return 0;
}
