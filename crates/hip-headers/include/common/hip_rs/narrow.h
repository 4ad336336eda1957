// Arithmetic on 16-bit floats, for both formats.
#pragma once

namespace hip_rs {

// Rounds to odd, so that rounding the result again to 16 bits gives the nearest value.
inline float sticky(double x) {
    float nearest = x;
    if (nearest == x || x != x) return nearest;
    return __uint_as_float((__float_as_uint(nearest) - (fabs((double)nearest) > fabs(x))) | 1);
}

#define HIP_RS_EACH_OPERATOR(M) M(+, add) M(-, sub) M(*, mul) M(/, div)
#define HIP_RS_EACH_COMPARISON(M) \
    M(==, eq) M(!=, ne) M(<, lt) M(<=, le) M(>, gt) M(>=, ge)
#define HIP_RS_EACH_FUNCTION(M)                                                              \
    M(ceil, ceilf) M(floor, floorf) M(rint, rintf) M(trunc, truncf) M(sqrt, sqrtf)           \
    M(rsqrt, rsqrtf) M(rcp, 1.0f /) M(exp, expf) M(exp2, exp2f) M(exp10, exp10f)          \
    M(log, logf) M(log2, log2f) M(log10, log10f) M(sin, sinf) M(cos, cosf)

// Its functions are friends, which the compiler only looks at when a kernel uses them.
template <class Format> struct Narrow {
    unsigned short bits;

    Narrow() = default;
    Narrow(float x) : bits(Format::narrow(x)) {}
    template <class T, class = typename enable<!__is_class(T), T>::type>
    Narrow(T x) : bits(Format::narrow(sticky(x))) {}
    template <class Other> explicit Narrow(Narrow<Other> x) : Narrow(float(x)) {}
    Narrow(typename Format::Raw raw) : bits(raw.x) {}
    operator float() const { return Format::widen(bits); }
    operator float() const volatile { return Format::widen(bits); }
    operator typename Format::Raw() const { return {bits}; }

    static Narrow from_bits(unsigned short bits) { return typename Format::Raw{bits}; }

    // The nearest value on one side of `x`: below for -1, above for 1, and towards zero for 0.
    static Narrow directed(float x, int side) {
        if (side == 0) side = x < 0 ? 1 : -1;
        Narrow nearest = x;
        if (side < 0 ? float(nearest) > x : float(nearest) < x)
            nearest.bits += (side < 0) == (nearest.bits >> 15) ? 1 : -1;
        return nearest;
    }

#define HIP_RS_MEMBER(op, name)                                                               \
    friend Narrow operator op(Narrow a, Narrow b) { return float(a) op float(b); }            \
    friend Narrow& operator op##=(Narrow& a, Narrow b) { return a = a op b; }                 \
    friend Narrow __h##name(Narrow a, Narrow b) { return a op b; }                            \
    friend Narrow __h##name##_rn(Narrow a, Narrow b) { return a op b; }                       \
    friend Narrow __h##name##_sat(Narrow a, Narrow b) { return __saturatef(a op b); }
    HIP_RS_EACH_OPERATOR(HIP_RS_MEMBER)
#undef HIP_RS_MEMBER

#define HIP_RS_MEMBER(op, name)                                                               \
    friend bool operator op(Narrow a, Narrow b) { return float(a) op float(b); }              \
    friend bool __h##name(Narrow a, Narrow b) { return a op b && a == a && b == b; }          \
    friend bool __h##name##u(Narrow a, Narrow b) { return a op b || a != a || b != b; }
    HIP_RS_EACH_COMPARISON(HIP_RS_MEMBER)
#undef HIP_RS_MEMBER

#define HIP_RS_MEMBER(name, function) friend Narrow h##name(Narrow a) { return function(float(a)); }
    HIP_RS_EACH_FUNCTION(HIP_RS_MEMBER)
#undef HIP_RS_MEMBER

    friend Narrow operator+(Narrow a) { return a; }
    friend Narrow operator-(Narrow a) { return from_bits(a.bits ^ 0x8000); }
    friend Narrow& operator++(Narrow& a) { return a += 1; }
    friend Narrow& operator--(Narrow& a) { return a -= 1; }
    friend Narrow operator++(Narrow& a, int) { Narrow old = a; return ++a, old; }
    friend Narrow operator--(Narrow& a, int) { Narrow old = a; return --a, old; }
    friend Narrow __hneg(Narrow a) { return -a; }
    friend Narrow __habs(Narrow a) { return from_bits(a.bits & 0x7fff); }
    friend Narrow __hfma(Narrow a, Narrow b, Narrow c) { return double(a) * double(b) + double(c); }
    friend Narrow __hfma_sat(Narrow a, Narrow b, Narrow c) { return __saturatef(__hfma(a, b, c)); }
    friend Narrow __hmin(Narrow a, Narrow b) { return fminf(float(a), float(b)); }
    friend Narrow __hmax(Narrow a, Narrow b) { return fmaxf(float(a), float(b)); }
    friend Narrow __hmin_nan(Narrow a, Narrow b) { return a < b || a != a ? a : b; }
    friend Narrow __hmax_nan(Narrow a, Narrow b) { return a > b || a != a ? a : b; }
    friend bool __hisnan(Narrow a) { return a != a; }
    friend int __hisinf(Narrow a) { return float(a) == INFINITY ? 1 : float(a) == -INFINITY ? -1 : 0; }
};

template <class Format> struct alignas(4) NarrowPair {
    typedef Narrow<Format> One;
    typedef NarrowPair Pair;
    One x, y;

    NarrowPair() = default;
    NarrowPair(One x, One y) : x(x), y(y) {}

#define HIP_RS_MEMBER(op, name)                                                               \
    friend Pair operator op(Pair a, Pair b) { return {a.x op b.x, a.y op b.y}; }              \
    friend Pair& operator op##=(Pair& a, Pair b) { return a = a op b; }                       \
    friend Pair __h##name##2(Pair a, Pair b) { return a op b; }                               \
    friend Pair __h##name##2_rn(Pair a, Pair b) { return a op b; }                            \
    friend Pair __h##name##2_sat(Pair a, Pair b) {                                            \
        return {__h##name##_sat(a.x, b.x), __h##name##_sat(a.y, b.y)};                        \
    }
    HIP_RS_EACH_OPERATOR(HIP_RS_MEMBER)
#undef HIP_RS_MEMBER

#define HIP_RS_PAIRWISE(name) \
    friend Pair __h##name##2(Pair a, Pair b) { return {__h##name(a.x, b.x), __h##name(a.y, b.y)}; }
#define HIP_RS_BOTH(name) \
    friend bool __hb##name##2(Pair a, Pair b) { return __h##name(a.x, b.x) && __h##name(a.y, b.y); }
#define HIP_RS_MEMBER(op, name)                                                               \
    friend bool operator op(Pair a, Pair b) { return a.x op b.x && a.y op b.y; }              \
    HIP_RS_PAIRWISE(name) HIP_RS_PAIRWISE(name##u) HIP_RS_BOTH(name) HIP_RS_BOTH(name##u)
    HIP_RS_EACH_COMPARISON(HIP_RS_MEMBER)
    HIP_RS_PAIRWISE(min)
    HIP_RS_PAIRWISE(max)
#undef HIP_RS_MEMBER

#define HIP_RS_MEMBER(name, function) \
    friend Pair h2##name(Pair a) { return {h##name(a.x), h##name(a.y)}; }
    HIP_RS_EACH_FUNCTION(HIP_RS_MEMBER)
#undef HIP_RS_MEMBER

    friend Pair operator+(Pair a) { return a; }
    friend Pair operator-(Pair a) { return {-a.x, -a.y}; }
    friend Pair __hneg2(Pair a) { return -a; }
    friend Pair __habs2(Pair a) { return {__habs(a.x), __habs(a.y)}; }
    friend Pair __hisnan2(Pair a) { return {__hisnan(a.x), __hisnan(a.y)}; }
    friend Pair __h2div(Pair a, Pair b) { return a / b; }
    friend Pair __hfma2(Pair a, Pair b, Pair c) {
        return {__hfma(a.x, b.x, c.x), __hfma(a.y, b.y, c.y)};
    }
    friend Pair __hfma2_sat(Pair a, Pair b, Pair c) {
        return {__hfma_sat(a.x, b.x, c.x), __hfma_sat(a.y, b.y, c.y)};
    }
    friend Pair __lowhigh2highlow(Pair a) { return {a.y, a.x}; }
    friend float __low2float(Pair a) { return a.x; }
    friend float __high2float(Pair a) { return a.y; }
};

}

// A function that is a template only so that nothing is instantiated until it is called.
#define HIP_RS_LAZY(Format, Result) \
    template <class One = hip_rs::Narrow<Format>, class Pair = hip_rs::NarrowPair<Format>> inline Result
#define HIP_RS_ONE hip_rs::same<One>
#define HIP_RS_PAIR hip_rs::same<Pair>

#define HIP_RS_ROUNDED(F, name, I, integer, mode, side, whole)                                     \
    HIP_RS_LAZY(F, I) __##name##2##integer##_##mode(HIP_RS_ONE x) {                                \
        return hip_rs::saturate<I>(whole(float(x)));                                               \
    }                                                                                              \
    HIP_RS_LAZY(F, One) __##integer##2##name##_##mode(I x) {                                       \
        return side == 2 ? One(x) : One::directed(hip_rs::sticky(x), side);                        \
    }
#define HIP_RS_NARROW_INTEGER(F, name, I, integer)       \
    HIP_RS_ROUNDED(F, name, I, integer, rn, 2, rintf)    \
    HIP_RS_ROUNDED(F, name, I, integer, rz, 0, truncf)   \
    HIP_RS_ROUNDED(F, name, I, integer, rd, -1, floorf)  \
    HIP_RS_ROUNDED(F, name, I, integer, ru, 1, ceilf)

// The conversions, whose names hold the format's.
#define HIP_RS_NARROW_CONVERSIONS(F, name)                                                         \
    HIP_RS_LAZY(F, float) __##name##2float(HIP_RS_ONE x) { return x; }                             \
    HIP_RS_LAZY(F, One) __float2##name(float x) { return x; }                                      \
    HIP_RS_LAZY(F, One) __double2##name(double x) { return x; }                                    \
    HIP_RS_LAZY(F, One) __float2##name##_rn(float x) { return x; }                                 \
    HIP_RS_LAZY(F, One) __float2##name##_rz(float x) { return One::directed(x, 0); }               \
    HIP_RS_LAZY(F, One) __float2##name##_rd(float x) { return One::directed(x, -1); }              \
    HIP_RS_LAZY(F, One) __float2##name##_ru(float x) { return One::directed(x, 1); }               \
    HIP_RS_LAZY(F, short) __##name##_as_short(HIP_RS_ONE x) { return x.bits; }                     \
    HIP_RS_LAZY(F, unsigned short) __##name##_as_ushort(HIP_RS_ONE x) { return x.bits; }                   \
    HIP_RS_LAZY(F, One) __short_as_##name(short x) { return One::from_bits(x); }                   \
    HIP_RS_LAZY(F, One) __ushort_as_##name(unsigned short x) { return One::from_bits(x); }                 \
    HIP_RS_LAZY(F, Pair) make_##name##2(HIP_RS_ONE x, HIP_RS_ONE y) { return {x, y}; }             \
    HIP_RS_LAZY(F, Pair) __halves2##name##2(HIP_RS_ONE x, HIP_RS_ONE y) { return {x, y}; }         \
    HIP_RS_LAZY(F, Pair) __##name##2##name##2(HIP_RS_ONE x) { return {x, x}; }                     \
    HIP_RS_LAZY(F, Pair) __float2##name##2_rn(float x) { return {x, x}; }                          \
    HIP_RS_LAZY(F, Pair) __floats2##name##2_rn(float x, float y) { return {x, y}; }                \
    HIP_RS_LAZY(F, Pair) __float22##name##2_rn(float2 v) { return {v.x, v.y}; }                    \
    HIP_RS_LAZY(F, float2) __##name##22float2(HIP_RS_PAIR v) { return make_float2(v.x, v.y); }     \
    HIP_RS_LAZY(F, One) __low2##name(HIP_RS_PAIR v) { return v.x; }                                \
    HIP_RS_LAZY(F, One) __high2##name(HIP_RS_PAIR v) { return v.y; }                               \
    HIP_RS_LAZY(F, Pair) __low2##name##2(HIP_RS_PAIR v) { return {v.x, v.x}; }                     \
    HIP_RS_LAZY(F, Pair) __high2##name##2(HIP_RS_PAIR v) { return {v.y, v.y}; }                    \
    HIP_RS_LAZY(F, Pair) __lows2##name##2(HIP_RS_PAIR a, HIP_RS_PAIR b) { return {a.x, b.x}; }     \
    HIP_RS_LAZY(F, Pair) __highs2##name##2(HIP_RS_PAIR a, HIP_RS_PAIR b) { return {a.y, b.y}; }    \
    HIP_RS_NARROW_INTEGER(F, name, short, short)                                                   \
    HIP_RS_NARROW_INTEGER(F, name, unsigned short, ushort)                                              \
    HIP_RS_NARROW_INTEGER(F, name, int, int)                                                       \
    HIP_RS_NARROW_INTEGER(F, name, unsigned, uint)                                                 \
    HIP_RS_NARROW_INTEGER(F, name, long long, ll)                                                  \
    HIP_RS_NARROW_INTEGER(F, name, hip_rs::u64, ull)
