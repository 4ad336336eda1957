// What comes before each of the other sources. `REAL` is `float` or `double`, and `IS_COMPLEX` 0 or 1.
// Each kernel takes one struct, which is mirrored in the Rust file of the same name.

typedef unsigned long long Index;
typedef REAL Real;

constexpr bool IS_DOUBLE = sizeof(Real) == 8;
constexpr Real EPSILON = IS_DOUBLE ? 0x1p-52 : 0x1p-23;
// The exponent field of a NaN or an infinity.
constexpr unsigned NOT_FINITE = IS_DOUBLE ? 2047 : 255;

__device__ inline unsigned exponent_of(float x) { return __float_as_uint(x) >> 23 & 255; }
__device__ inline unsigned exponent_of(double x) { return unsigned(__double_as_longlong(x) >> 52) & 2047; }

#if IS_COMPLEX
struct alignas(2 * sizeof(Real)) Scalar {
    Real re, im;
};
__device__ inline Scalar operator+(Scalar a, Scalar b) { return {a.re + b.re, a.im + b.im}; }
__device__ inline Scalar operator-(Scalar a, Scalar b) { return {a.re - b.re, a.im - b.im}; }
__device__ inline Scalar operator*(Scalar a, Real b) { return {a.re * b, a.im * b}; }
__device__ inline Scalar operator/(Scalar a, Real b) { return {a.re / b, a.im / b}; }
__device__ inline Scalar operator*(Scalar a, Scalar b) {
    return {a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re};
}
__device__ inline Scalar make_scalar(Real re, Real im = 0) { return {re, im}; }
__device__ inline Real real_part(Scalar a) { return a.re; }
__device__ inline Real imaginary_part(Scalar a) { return a.im; }
__device__ inline Real squared(Scalar a) { return a.re * a.re + a.im * a.im; }
__device__ inline Real modulus(Scalar a) { return hypot(a.re, a.im); }
// The cheaper measure that LAPACK chooses pivots by.
__device__ inline Real magnitude(Scalar a) { return fabs(a.re) + fabs(a.im); }
__device__ inline unsigned exponent_of(Scalar a) { return max(exponent_of(a.re), exponent_of(a.im)); }
#else
typedef Real Scalar;
__device__ inline Scalar make_scalar(Real re, Real = 0) { return re; }
__device__ inline Real real_part(Scalar a) { return a; }
__device__ inline Real imaginary_part(Scalar) { return 0; }
__device__ inline Real squared(Scalar a) { return a * a; }
__device__ inline Real modulus(Scalar a) { return fabs(a); }
__device__ inline Real magnitude(Scalar a) { return fabs(a); }
#endif

__device__ inline Scalar conjugate(Scalar a) { return make_scalar(real_part(a), -imaginary_part(a)); }

// A number from -1 to 1, which depends only on the seed.
__device__ inline Real noise(Index seed) {
    Index bits = (seed + 1) * 0x9e3779b97f4a7c15;
    for (int round = 0; round < 2; ++round) bits = (bits ^ bits >> 32) * 0xd6e8feb86659fd93;
    return Real(int(bits >> 32)) * Real(0x1p-31);
}

// A batch of matrices. One that a launch does without has a null address, and no rows.
template <class T> struct View {
    T* first;
    Index rows, cols, batch, row_stride, col_stride, batch_stride;

    __device__ View member(Index index) const {
        return {first + index * batch_stride, rows, cols, 1, row_stride, col_stride, 0};
    }
    __device__ T& operator()(Index row, Index col) const {
        return first[row * row_stride + col * col_stride];
    }
};
