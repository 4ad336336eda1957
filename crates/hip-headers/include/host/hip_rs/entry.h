// The functions through which the executor enters a kernel. The second pass instantiates them.
#pragma once

namespace hip_rs {

template <class T> struct is_pointer { static constexpr unsigned value = 0; };
template <class T> struct is_pointer<T*> { static constexpr unsigned value = 1; };

template <unsigned... I> struct Indices {};
template <unsigned N, unsigned... I> struct Count : Count<N - 1, N - 1, I...> {};
template <unsigned... I> struct Count<0, I...> { typedef Indices<I...> type; };

// What the compiler's driver reads from the file. The last entry is a spare, of size 0.
template <unsigned N> struct Description {
    struct {
        unsigned size, align, is_pointer;
    } params[N + 1];
};

template <class... A> constexpr Description<sizeof...(A)> describe(void (*)(A...)) {
    return {{{sizeof(A), alignof(A), is_pointer<A>::value}...}};
}

inline void enter(Fiber* self) {
    Block& block = *self->block;
    block.running = &running;
    running = self;
    gridDim = block.grid_dim;
    blockDim = block.block_dim;
    blockIdx = block.index;
    warpSize = block.wave_size;
}

template <class F, F Kernel> struct Entry;

template <class... A, void (*Kernel)(A...)> struct Entry<void (*)(A...), Kernel> {
    typedef typename Count<sizeof...(A)>::type All;

    template <unsigned... I> static void call(void* const* arguments, Indices<I...>) {
        Kernel(*(A*)arguments[I]...);
    }

    // One thread of a kernel that waits for others.
    __attribute__((flatten)) static void thread(Fiber* self) {
        if (self->rank == 0) enter(self);
        running = self;
        threadIdx = self->index;
        call(self->block->arguments, All());
        self = running;
        leave(self, exited, 0, self->next);
    }

    // A row of blocks of a kernel that never waits, noting each thread's place in case it faults.
    static void traced_row(Fiber* self) {
        enter(self);
        Block& block = *self->block;
        void (*volatile const opaque)(A...) = Kernel;
        for (; block.index.x < block.end_x; blockIdx.x = ++block.index.x)
            for (unsigned z = 0; z < block.block_dim.z; ++z)
                for (unsigned y = 0; y < block.block_dim.y; ++y)
                    for (unsigned x = 0; x < block.block_dim.x; ++x) {
                        self->index = threadIdx = uint3(x, y, z);
                        call_through(opaque, block.arguments, All());
                    }
        leave(self, exited, 0, self->next);
    }

    template <unsigned... I>
    static void call_through(void (*function)(A...), void* const* arguments, Indices<I...>) {
        function(*(A*)arguments[I]...);
    }

    // The same row as a plain loop.
    static void row(Fiber* self) {
        enter(self);
        unpack(*self->block, All());
        leave(self, exited, 0, self->next);
    }

    template <unsigned... I> static void unpack(const Block& block, Indices<I...>) {
        loop(block, *(A*)block.arguments[I]...);
    }

    // The innermost loop counts the global index as an `int`, which the usual first line of a kernel
    // then folds back to. The optimiser can then split the loop at a bounds check, and vectorise it.
    __attribute__((flatten, noinline)) static void loop(const Block& block, A... arguments) {
        const unsigned width = block.block_dim.x, height = block.block_dim.y, depth = block.block_dim.z;
        const unsigned block_y = block.index.y, block_z = block.index.z;
        for (unsigned block_x = block.index.x, end = block.end_x; block_x < end; ++block_x) {
            const unsigned first = block_x * width;
            for (unsigned z = 0; z < depth; ++z)
                for (unsigned y = 0; y < height; ++y)
                    for (int global = first, last = first + width; global < last; ++global) {
                        blockDim = uint3(width, height, depth);
                        blockIdx = uint3(block_x, block_y, block_z);
                        threadIdx = uint3(global - first, y, z);
                        Kernel(arguments...);
                    }
        }
    }
};

}

#define HIP_RS_EXPORT extern "C" __attribute__((visibility("default")))

// The variables' addresses are stored as distances from this one.
HIP_RS_EXPORT const char hip_rs_anchor = 0;
