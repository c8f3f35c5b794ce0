#pragma once
#include <stdint.h>

/* What this process may use, given the hardware, its CPU affinity and its control groups. */
typedef struct {
    int64_t memory_bytes;
    int cores;
} Machine;

Machine machine_measure(void);
