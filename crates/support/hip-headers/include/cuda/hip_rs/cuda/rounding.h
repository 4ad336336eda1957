// Arithmetic that rounds down, up or towards zero: the nearest result, moved by the sign of its error.
#pragma once

namespace hip_rs {

// `error` is the exact value less `nearest`, and `side` is -1 for down, 1 for up and 0 for towards zero.
HIP_RS_FALLBACK double toward(int side, double nearest, double error) {
    if (side == 0) side = signbit(nearest) ? 1 : -1;
    return error * side > 0 ? nextafter(nearest, side * (double)INFINITY) : nearest;
}

// A result that overflowed lies beyond the exact one.
HIP_RS_FALLBACK double error_or_overflow(double nearest, double error, double a, double b) {
    return !isinf(nearest) ? error : isfinite(a) && isfinite(b) && b != 0 ? -nearest : 0;
}

// The exact `a + b` less `sum`, their rounded one.
HIP_RS_FALLBACK double error_of_sum(double a, double b, double sum) { return fabs(a) < fabs(b) ? a - (sum - b) : b - (sum - a); }

HIP_RS_FALLBACK double directed_add(int side, double a, double b) {
    const double sum = __dadd_rn(a, b);
    if (sum == 0 && side < 0) return signbit(a) || signbit(b) ? -0.0 : 0.0;
    return toward(side, sum, error_or_overflow(sum, error_of_sum(a, b, sum), a, b));
}
HIP_RS_FALLBACK double directed_sub(int side, double a, double b) { return directed_add(side, a, -b); }

// The errors are taken of the operands' fractions, where they cannot underflow.
HIP_RS_FALLBACK double directed_mul(int side, double a, double b) {
    int a_scale, b_scale;
    const double product = a * b, x = frexp(a, &a_scale), y = frexp(b, &b_scale);
    return toward(side, product, error_or_overflow(product, fma(x, y, -ldexp(product, -a_scale - b_scale)), a, b));
}
HIP_RS_FALLBACK double directed_div(int side, double a, double b) {
    int a_scale, b_scale;
    const double quotient = a / b, x = frexp(a, &a_scale), y = frexp(b, &b_scale);
    return toward(side, quotient, error_or_overflow(quotient, fma(-ldexp(quotient, b_scale - a_scale), y, x) * y, a, b));
}
HIP_RS_FALLBACK double directed_sqrt(int side, double a) {
    int scale;
    const double root = sqrt(a), fraction = frexp(root, &scale);
    return toward(side, root, fma(-fraction, fraction, ldexp(a, -2 * scale)));
}

HIP_RS_FALLBACK double directed_fma(int side, double a, double b, double c) {
    if (a == 0 || b == 0) return directed_add(side, a * b, c);
    const double nearest = fma(a, b, c);
    if (!isfinite(nearest)) return isfinite(c) ? toward(side, nearest, error_or_overflow(nearest, 0, a, b)) : nearest;
    int a_scale, b_scale;
    const double x = frexp(a, &a_scale), y = frexp(b, &b_scale), product = __dmul_rn(x, y);
    double addend = ldexp(c, -a_scale - b_scale);
    // Of a term that is far smaller than the other, only the sign counts.
    if (fabs(addend) > 1e60) return toward(side, nearest, product);
    if (c != 0 && fabs(addend) < 1e-60) addend = copysign(1e-60, c);

    // Shewchuk's expansion: the terms keep their exact sum, and end in rising order without overlap.
    double terms[] = {fma(x, y, -product), product, addend, -ldexp(nearest, -a_scale - b_scale)}, error = 0;
    for (int last = 2; last < 4; ++last)
        for (int at = 0; at < last; ++at) {
            const double sum = terms[at] + terms[last];
            terms[at] = error_of_sum(terms[at], terms[last], sum), terms[last] = sum;
        }
    for (int at = 0; at < 4; ++at) error = terms[at] != 0 ? terms[at] : error;
    return nearest == 0 && error == 0 && side < 0 ? -0.0 : toward(side, nearest, error);
}

}

// Rounding twice in one direction is the same as rounding once. Of floats, a product is exact as a double, and a
// quotient or a root that is not a float is too far from one for a double to round to it.
#define HIP_RS_DIRECTED(name, mode, side, in_doubles)                                                         \
    HIP_RS_FALLBACK double __d##name##_##mode(double a, double b) { return hip_rs::directed_##name(side, a, b); } \
    HIP_RS_FALLBACK float __f##name##_##mode(float a, float b) { return __double2float_##mode(in_doubles); }
#define HIP_RS_DIRECTION(mode, side)                                                                          \
    HIP_RS_DIRECTED(add, mode, side, __dadd_##mode(a, b)) HIP_RS_DIRECTED(sub, mode, side, __dsub_##mode(a, b)) \
    HIP_RS_DIRECTED(mul, mode, side, (double)a * b) HIP_RS_DIRECTED(div, mode, side, (double)a / b)           \
    HIP_RS_FALLBACK double __dsqrt_##mode(double a) { return hip_rs::directed_sqrt(side, a); }                \
    HIP_RS_FALLBACK double __drcp_##mode(double a) { return __ddiv_##mode(1, a); }                            \
    HIP_RS_FALLBACK float __fsqrt_##mode(float a) { return __double2float_##mode(sqrt((double)a)); }          \
    HIP_RS_FALLBACK float __frcp_##mode(float a) { return __fdiv_##mode(1, a); }                              \
    HIP_RS_FALLBACK float __fmaf_##mode(float a, float b, float c) { return __double2float_##mode(__dadd_##mode((double)a * b, c)); } \
    HIP_RS_FALLBACK float __fmaf_ieee_##mode(float a, float b, float c) { return __fmaf_##mode(a, b, c); }    \
    HIP_RS_FALLBACK double __fma_##mode(double a, double b, double c) { return hip_rs::directed_fma(side, a, b, c); }
HIP_RS_DIRECTION(rd, -1)
HIP_RS_DIRECTION(ru, 1)
HIP_RS_DIRECTION(rz, 0)
