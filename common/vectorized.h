// Marks a function whose loops are compiled for each size of vector register. The loader picks the version
// for the processor, which it does before ThreadSanitizer is ready.
#pragma once

#if defined(__x86_64__) && !defined(__clang__) && !defined(__SANITIZE_THREAD__)
#define VECTORIZED __attribute__((flatten, target_clones("default", "arch=x86-64-v3", "arch=x86-64-v4")))
#else
#define VECTORIZED
#endif
