// Every way of naming and launching a kernel, beside host code that no device could compile.
#include <algorithm>
#include <chrono>
#include <iostream>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include <cuda_fp16.h>

#include "check.h"

using namespace std;
using namespace std::chrono;
using std::cout;

// Kernels have variables of these names too.
vector<int> out;
const string name = "a \"name\" with <<< and caf\xe9";
const int value = atoi("3");
struct { string text; } staged;
struct Key { string text; };
template <> struct std::hash<Key> { size_t operator()(const Key&) const; };

const int WIDTH = 4, AREA = WIDTH * WIDTH;
#define UNROLL 2
enum class Sign { minus = -1, plus = 1 };

// A class for both sides.
template <class T> class Span {
public:
    Span(T* start, const vector<T>& like) : start{start}, count(like.size()) {}
    __device__ T& operator[](int at) const { return start[at]; }
    __host__ __device__ int size() const;
    string describe() const { return to_string(count); }
    friend ostream& operator<<(ostream& to, const Span& span) { return to << span.describe(); }
    using Copy = vector<T>;

private:
    T* start;
    int count;
};
template <class T> int Span<T>::size() const { return count; }

// The host's special members let `last` lie in its base's padding, and the device must agree.
struct Built { double wide; char narrow; Built() { cout.flush(); } };
struct Ended { double wide; char narrow; ~Ended() { cout.flush(); } };
struct Assigned { double wide; char narrow; Assigned& operator=(const Assigned&); };
struct Virtual { char narrow; virtual string name() { return ""; } };
typedef Built Alias;
struct A : Alias { char last; };
template <class Base> struct Derived : Base { char last; };
typedef Derived<Ended> B;
struct C : Assigned { char last; };
__global__ void measure(int* out) { *out = sizeof(A) + sizeof(B) + sizeof(C) + sizeof(Virtual); }
struct Deduced { double wide; char narrow; Deduced() {} };
template <class T> __global__ void measure_derived(int* out, T*) {
    __shared__ T unused;
    *out = sizeof(Derived<T>);
}

using Number = int;
struct Pair { int first, second; };
__host__ __device__ Pair operator+(Pair a, Pair b) { return {a.first + b.first, a.second + b.second}; }

template <class T> auto has_size(int) -> decltype(&T::size, true_type());
template <class T> false_type has_size(...);

static __device__ __forceinline__ auto twice(int hash) -> Number { return 2 * hash; }

__host__ __device__ int side() {
#ifdef __CUDA_ARCH__
    return threadIdx.x + 1;
#else
    return stoi("-1");
#endif
}

static __global__ void set(int* out, int64_t value, std::uint64_t = 0) { *out = value + side() - 1; }
__global__ void set(int* out, Pair pair) { *out = (pair + pair).second; }

namespace {
__global__ void __launch_bounds__(32) reverse(Span<int> span) {
    extern __shared__ int staged[];
    staged[threadIdx.x] = span[threadIdx.x];
    __syncthreads();
    span[threadIdx.x] = staged[span.size() - 1 - threadIdx.x];
}
}

namespace outer::inner {
template <class T, Sign sign, int (*change)(int), int N = AREA, typename = enable_if_t<(N > 1)>>
__global__ void scale(int* __restrict__ out, const T scale, const T* __restrict__ = nullptr) {
    static_assert(decltype(has_size<Span<T>>(0))::value && !decltype(has_size<T>(0))::value);
    int name = 0, hash = 1;
#pragma unroll UNROLL
    for (int step = 0; step < N; ++step) name += (int)sign;
    *out = change(name * hash * (int)scale);
}
extern "C" __global__ void plain(int out[]) { out[0] = 9; }
}

template <class... T> __global__ void sum(int* out, T... terms) { *out = (terms + ...); }
template <> __global__ void sum<>(int* out) { *out = -7; }

#define LAUNCH(kernel, ...) kernel<<<1, 1>>>(__VA_ARGS__)

int* result;
int read() {
    int copy = 0;
    CHECK(cudaGetLastError() == cudaSuccess);
    CHECK(cudaMemcpy(&copy, result, sizeof copy, cudaMemcpyDeviceToHost) == cudaSuccess);
    return copy;
}

struct BeforeMain {
    BeforeMain() {
        cudaMalloc(&result, 32 * sizeof(int));
        ::set<<<1, 1>>>(result, 5);
    }
} before_main;

template <class T> struct Launcher {
    void operator()(T factor) const {
        if (factor) outer::inner::scale<T, Sign::minus, twice><<<dim3(1), {1, 1}>>>(result, factor);
    }
};

int main() try {
    const auto start = steady_clock::now();
    CHECK(read() == 5 && side() == -1);
    LAUNCH(::set, result, Pair{1, value});
    CHECK(read() == 6);
    Launcher<half>()(__float2half(3));
    CHECK(read() == -96);
    sum << < 2 >> 1, static_cast<int>(1) >> > (result, 1, 2.5f, 'a');
    CHECK(read() == 100);
    [] { return sum<<<1, 1>>>(result); }();
    CHECK(read() == -7);

    measure<<<1, 1>>>(result);
    CHECK(read() == sizeof(A) + sizeof(B) + sizeof(C) + sizeof(Virtual));
    Deduced* deduced = nullptr;
    measure_derived<<<1, 1>>>(result, deduced);
    CHECK(read() == sizeof(Derived<typename remove_pointer<decltype(deduced)>::type>));

    map<string, void (*)(int*)> table{{name, outer::inner::plain}};
    table[name]<<<1, 1>>>(result);
    CHECK(read() == 9);
    void* arguments[] = {&result};
    CHECK(cudaLaunchKernel((void*)sum<>, 1, 1, arguments, 0, 0) == cudaSuccess && read() == -7);

    cudaStream_t stream;
    cudaStreamCreate(&stream);
    out = {1, 2, 3, 4};
    cudaMemcpyAsync(result, out.data(), 4 * sizeof(int), cudaMemcpyHostToDevice, stream);
    ::reverse<<<1, out.size(), out.size() * sizeof(int), stream>>>(Span<int>(result, out));
    CHECK(read() == 4);

    sum<<<1, 2048>>>(result);
    CHECK(cudaGetLastError() != cudaSuccess);
    CHECK(cudaLaunchKernel((void*)read, 1, 1, arguments, 0, 0) == cudaErrorInvalidDeviceFunction);
    CHECK(steady_clock::now() >= start);
    cout << "launched " << Span<int>(result, out) << endl;
} catch (const exception& error) {
    cerr << error.what();
    return 1;
}
