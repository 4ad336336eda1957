// The functions through which the executor enters a kernel. The second pass instantiates them.
//
// Compiling a kernel's body is what takes time, so each is inlined in one place only: the loop or the
// fiber that runs it. Only a kernel with an `Inside` gets a second loop.
#pragma once

namespace hip_rs {

// The numbers are those of hip-code-object's host image.
enum ParamKind : unsigned { other_param, pointer_param, integer_param, float_param };

// AMD passes a struct that holds only a pointer as that pointer.
template <class T> constexpr auto holds_pointer(int) -> decltype((void)T{nullptr}, true) {
    return __is_class(T) && __is_aggregate(T) && sizeof(T) == sizeof(void*) && alignof(T) == sizeof(T);
}
template <class T> constexpr bool holds_pointer(long) { return false; }

template <class T> struct KindOf {
    static constexpr ParamKind kind = __is_enum(T)          ? integer_param
                                      : holds_pointer<T>(0) ? pointer_param
                                                            : other_param;
};
#define HIP_RS_KIND(T, which) struct KindOf<T> { static constexpr ParamKind kind = which; }
template <class T> HIP_RS_KIND(T*, pointer_param);
template <> HIP_RS_KIND(float, float_param);
template <> HIP_RS_KIND(double, float_param);
template <> HIP_RS_KIND(int, integer_param);
template <> HIP_RS_KIND(unsigned, integer_param);
template <> HIP_RS_KIND(long, integer_param);
template <> HIP_RS_KIND(unsigned long, integer_param);
template <> HIP_RS_KIND(long long, integer_param);
template <> HIP_RS_KIND(unsigned long long, integer_param);

template <unsigned... I> struct Indices {};
template <unsigned N, unsigned... I> struct Count : Count<N - 1, N - 1, I...> {};
template <unsigned... I> struct Count<0, I...> { typedef Indices<I...> type; };

// What the compiler's driver reads from the file. The last entry is a spare, of size 0.
template <unsigned N> struct Description {
    struct {
        unsigned size, align, kind;
    } params[N + 1];
};

// Picks a kernel from among the functions of its name, since a kernel returns nothing.
template <class... A> constexpr auto kernel_among(void (*kernel)(A...)) -> decltype(kernel) { return kernel; }

// `Type` is the `__parameter` of parameters.h, which can only be included after the source.
template <template <class> class Type, class... A>
constexpr Description<sizeof...(A)> describe(void (*)(A...)) {
    return {{{sizeof(A), alignof(A), KindOf<A>::kind | Type<A>::__code << 16}...}};
}

// What the executor finds for each kernel. Of each pair, the second can say which thread faulted.
struct Entries {
    void (*start[2])(Fiber*);
    void (*run[2])(const Block&);
};

inline void enter(Fiber* self) {
    Block& block = *self->block;
    block.running = &running;
    running = self;
    gridDim = block.grid_dim;
    blockDim = block.block_dim;
    blockIdx = block.index;
    warpSize = block.wave_size;
    inside.is_set = false;
}

// A row of blocks of a kernel that never waits.
inline void start_row(Fiber* self) {
    enter(self);
    Block& block = *self->block;
    block.first_thread = make_uint3(0, 0, 0);
    block.end_thread = block.block_dim;
    block.run(block);
    leave(self, exited, 0, self->next);
}

// The same row a thread at a time, noting each one's place in case it faults.
inline void start_traced_row(Fiber* self) {
    enter(self);
    Block& block = *self->block;
    for (const unsigned end = block.end_x; block.index.x < end; ++block.index.x) {
        block.end_x = block.index.x + 1;
        for (unsigned z = 0; z < block.block_dim.z; ++z)
            for (unsigned y = 0; y < block.block_dim.y; ++y)
                for (unsigned x = 0; x < block.block_dim.x; ++x) {
                    self->index = block.first_thread = make_uint3(x, y, z);
                    block.end_thread = make_uint3(x + 1, y + 1, z + 1);
                    block.run(block);
                }
    }
    leave(self, exited, 0, self->next);
}

// The `N`th argument if it is an integer, and otherwise 0.
template <unsigned N, class... A> struct Limit {
    static int of(const A&...) { return 0; }
};
template <unsigned N, class First, class... A> struct Limit<N, First, A...> {
    static auto of(const First&, const A&... rest) -> decltype(Limit<N - 1, A...>::of(rest...)) {
        return Limit<N - 1, A...>::of(rest...);
    }
};
template <class First, class... A> struct Limit<0, First, A...> {
    template <class T>
    static typename enable<KindOf<T>::kind == integer_param, T>::type integer(T value, int) {
        return value;
    }
    template <class T> static int integer(const T&, long) { return 0; }
    static auto of(const First& first, const A&...) -> decltype(integer(first, 0)) {
        return integer(first, 0);
    }
};

// Any thread.
struct Anywhere {
    template <class... A> static void note(int, const A&...) { inside.is_set = false; }
};

// The threads whose global x has `Low < x < limit - Margin`, where the limit is the `N`th argument.
template <unsigned N, int Low, int Margin> struct Inside {
    static constexpr long long first = Low + 1;
    template <class... A> static long long end(const A&... arguments) {
        const long long limit = Limit<N, A...>::of(arguments...);
        return limit > 0 ? limit - Margin : 0;
    }

    template <class... A> static void note(int x, const A&... arguments) {
        inside.is_set = true;
        inside.x = x;
        inside.limit = Limit<N, A...>::of(arguments...);
    }
};

// Runs the threads of a row whose global x is in `first..end` with `middle`, and the rest with `edge`.
inline void run_in_parts(const Block& row, long long first, long long end,
                         void (*middle)(const Block&), void (*edge)(const Block&)) {
    const long long width = row.block_dim.x;
    Block part = row;
    for (; part.index.x < row.end_x; ++part.index.x) {
        const auto within = [&](long long x, long long least) -> unsigned {
            x -= part.index.x * width;
            return x < least ? least : x > width ? width : x;
        };
        const unsigned low = within(first, 0);
        const unsigned cuts[] = {0, low, within(end, low), row.block_dim.x};
        part.end_x = part.index.x + 1;
        for (unsigned at = 0; at < 3; ++at) {
            part.first_thread.x = cuts[at];
            part.end_thread.x = cuts[at + 1];
            if (cuts[at] < cuts[at + 1]) (at == 1 ? middle : edge)(part);
        }
    }
}

template <class F> struct Params;
template <class... A> struct Params<void (*)(A...)> { typedef typename Count<sizeof...(A)>::type All; };

template <class F, F Kernel, class = typename Params<F>::All> struct Entry;

template <class... A, void (*Kernel)(A...), unsigned... I>
struct Entry<void (*)(A...), Kernel, Indices<I...>> {
    // One thread of a kernel that waits for others. It goes on as the same thread of the next block.
    HIP_RS_UNWATCHED HIP_RS_INLINE static void thread(Fiber* self) {
        running = self;
        threadIdx = self->index;
        for (;; self = yield_to_next(exited, 0)) {
            if ((self->index.x | self->index.y | self->index.z) == 0) enter(self);
            void* const* arguments = self->block->arguments;
            Kernel(*(A*)arguments[I]...);
        }
    }

    // For the sanitizer: the first fiber runs each thread of a kernel that never waits, as that one's fiber.
    HIP_RS_UNWATCHED static void threads_in_turn(Fiber* first) {
        // Unoptimised, each use of a thread-local variable would be a call.
        Fiber*& current = running;
        uint3& index = threadIdx;
        for (;;) {
            enter(first);
            void* const* arguments = first->block->arguments;
            Fiber* self = first;
            for (; self->next; self = self->next) {
                current = self;
                index = self->index;
                Kernel(*(A*)arguments[I]...);
                self->wait = exited;
            }
            first->block->is_irregular = 1;
            switch_fiber(first, self);
        }
    }

    HIP_RS_FLATTEN static void inlined_thread(Fiber* self) { thread(self); }

    // A whole block of a kernel whose barriers have become loops.
    HIP_RS_INLINE static void whole_block(const Block& block) { Kernel(*(A*)block.arguments[I]...); }
    HIP_RS_FLATTEN static void inlined_block(const Block& block) { whole_block(block); }

    static void run(const Block& block) { loop<Anywhere>(block, *(A*)block.arguments[I]...); }

    template <class Where> HIP_RS_FLATTEN __attribute__((noinline))
    static void inlined_run(const Block& block) {
        loop<Where>(block, *(A*)block.arguments[I]...);
    }

    template <class Where> static void run_by_parts(const Block& block) {
        run_in_parts(block, Where::first, Where::end(*(A*)block.arguments[I]...),
                     inlined_run<Where>, inlined_run<Anywhere>);
    }

    // The innermost loop counts the global index as an `int`, which the usual first line of a kernel
    // then folds back to. The optimiser can then split the loop at a bounds check, and vectorise it.
    // The executor runs a thread at a time where that index might not fit.
    template <class Where> HIP_RS_INLINE static void loop(const Block& block, A... arguments) {
        const uint3 size = block.block_dim, first = block.first_thread, end = block.end_thread;
        const unsigned block_y = block.index.y, block_z = block.index.z, end_x = block.end_x;
        unsigned block_x = block.index.x, y = first.y, z = first.z;
        for (;;) {
            const unsigned base = block_x * size.x;
            const int last = base + end.x;
            int global = base + first.x;
            do {
                blockDim = make_uint3(size.x, size.y, size.z);
                blockIdx = make_uint3(block_x, block_y, block_z);
                threadIdx = make_uint3(global - base, y, z);
                Where::note(global, arguments...);
                Kernel(arguments...);
            } while (++global < last);
            if (++y < end.y) continue;
            y = first.y;
            if (++z < end.z) continue;
            z = first.z;
            if (++block_x == end_x) break;
        }
    }
};

}

// The variables' addresses are stored as distances from this one.
extern "C" __attribute__((__visibility__("default"))) const char hip_rs_anchor = 0;
