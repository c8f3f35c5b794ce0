#pragma once
/* For hashing whole files: on x86 the same functions, in the widest instructions that the processor has. */
#ifdef __x86_64__
#include <xxh_x86dispatch.h>
#else
#include <xxhash.h>
#endif
