#pragma once
#include <stdint.h>

/* What this process may use, given the hardware, its CPU affinity and its control groups. */
typedef struct {
    int64_t memory_bytes;
    int cores;
} Machine;

/* Only the first call looks, since that takes dozens of system calls. Use from one thread. */
Machine machine_measure(void);
