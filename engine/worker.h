#pragma once
#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

typedef struct {
    const char *data_folder; /* absolute */
    char **allowed_paths;    /* NULL-terminated, or NULL */
    char **secret_paths;     /* likewise; files that no job may read */
    bool heavy;
    bool on_spark; /* a heavy worker whose flows compute there */
    int64_t memory_bytes;
    int threads;
} WorkerOptions;

/* Answers the requests of engine/protocol.h until standard input ends. */
bool worker_serve(const WorkerOptions *options, GError **error);
