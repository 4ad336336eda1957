// bcryptprimitives.dll, which Rust's standard library imports and Wine 8 lacks.

#include <windows.h>
#include <ntsecapi.h>

BOOL WINAPI ProcessPrng(BYTE* out, SIZE_T size) { return RtlGenRandom(out, size); }
