#pragma once
#include <sys/stat.h>

#include "pipeline/access.h"
#include "pipeline/file_source.h"

typedef struct {
    const char *path; /* absolute, and allowed */
    int64_t bytes;
    int64_t modified_ns;
    int64_t arrived_ns; /* ctime, which a rename or a copy that keeps times does not set back */
    /* The bytes to read; as listed, all. Others are for a file that can be resumed (engine/files/file_end.h),
     * and `start` is then where a record starts. */
    int64_t start, end;
    bool may_grow; /* more bytes than were listed are no sign of trouble */
    int64_t inode;
    bool is_pushed; /* Weir wrote it, in whole lines of JSON */
} SourceFile;

typedef struct {
    GPtrArray *files;     /* SourceFile, in no order */
    GPtrArray *temporary; /* the paths of files left out for a name such as "a.json.part" */
    GPtrArray *folders;   /* the paths of those that were looked in */
} Listing;

/* All of it lives in `arena`. A folder that is empty or does not exist yet has no files. */
bool listing_scan(Arena *arena, const FileSource *source, const Access *access, Listing *listing,
                  GError **error);
/* Just the files, in the order of listing_compare. */
GPtrArray *listing_read(Arena *arena, const FileSource *source, const Access *access, GError **error);

/* For g_ptr_array_sort: by modification time and then path. */
int listing_compare(const void *left, const void *right);

SourceFile listing_describe(const char *path, const struct stat *status);
/* A number, never 0, that changes when anything is done to the file. */
int64_t listing_stamp(const SourceFile *file);
/* The same for a list of SourceFile, less those of pushed rows. */
uint64_t listing_signature(const GPtrArray *files);
int64_t listing_nanoseconds(struct timespec time);
