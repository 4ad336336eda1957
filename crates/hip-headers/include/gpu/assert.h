// No include guard: each inclusion looks at NDEBUG again. NVRTC has its own `assert`.
#ifndef __CUDACC_RTC__
#undef assert
#ifdef NDEBUG
#define assert(...) ((void)0)
#else
#define assert(...) ((__VA_ARGS__) ? (void)0 : __assert_fail(#__VA_ARGS__, __FILE__, __LINE__, __func__))
#endif
#endif
