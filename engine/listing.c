#include "engine/listing.h"

#include "base/error.h"
#include "engine/file_names.h"
#include "pipeline/walk.h"

#include <xxhash.h>

typedef struct {
    Arena *arena;
    const FileSource *source;
    Listing *listing;
} Lister;

/* As in Spark: markers, checksums and files that are still being copied, but not folders like _day=1. */
static bool is_hidden(const char *name)
{
    return name[0] == '.' || (name[0] == '_' && !strchr(name, '=')) || g_str_has_suffix(name, "._COPYING_");
}

int64_t listing_nanoseconds(struct timespec time)
{
    const int64_t ns_per_second = 1000000000, latest = INT64_MAX / ns_per_second - 1;
    return CLAMP(time.tv_sec, -latest, latest) * ns_per_second + time.tv_nsec;
}

SourceFile listing_describe(const char *path, const struct stat *status)
{
    return (SourceFile){path,
                        status->st_size,
                        listing_nanoseconds(status->st_mtim),
                        listing_nanoseconds(status->st_ctim),
                        .end = status->st_size,
                        .inode = (int64_t)status->st_ino};
}

int64_t listing_stamp(const SourceFile *file)
{
    const int64_t facts[] = {file->bytes, file->modified_ns, file->arrived_ns, file->inode};
    return (int64_t)(XXH3_64bits(facts, sizeof facts) | 1);
}

/* A sum, because the files come in no order. */
uint64_t listing_signature(const GPtrArray *files)
{
    uint64_t signature = 0;
    FOR_EACH (SourceFile, file, files)
        if (!file->is_pushed)
            signature += XXH3_64bits_withSeed(file->path, strlen(file->path), listing_stamp(file));
    return signature;
}

static bool is_asked_for(const FileSource *source, const char *suffix)
{
    FOR_EACH (char, pattern, source->name_patterns)
        if (strstr(pattern, suffix))
            return true;
    return strstr(basename(source->path), suffix) != NULL;
}

static bool is_in_time(const FileSource *source, const struct stat *status)
{
    int64_t modified_us = listing_nanoseconds(status->st_mtim) / 1000;
    return (!source->has_modified_after || modified_us > source->modified_after_us) &&
           (!source->has_modified_before || modified_us < source->modified_before_us);
}

static void add_file(void *context, const char *path, const struct stat *status)
{
    const Lister *lister = context;
    if (!is_in_time(lister->source, status))
        return;
    const char *suffix = file_name_temporary_suffix(path);
    if (suffix && !is_asked_for(lister->source, suffix)) {
        g_ptr_array_add(lister->listing->temporary, (char *)path);
        return;
    }
    SourceFile *file = ARENA_NEW(lister->arena, SourceFile);
    *file = listing_describe(path, status);
    g_ptr_array_add(lister->listing->files, file);
}

int listing_compare(const void *left, const void *right)
{
    const SourceFile *a = *(SourceFile *const *)left, *b = *(SourceFile *const *)right;
    if (a->modified_ns != b->modified_ns)
        return a->modified_ns < b->modified_ns ? -1 : 1;
    return strcmp(a->path, b->path);
}

static bool add_pushed(const Lister *lister, GError **error)
{
    const GPtrArray *paths = lister->source->pushed;
    FOR_EACH (char, path, paths) {
        struct stat status;
        if (stat(path, &status) != 0)
            return fail_errno(error, "cannot read the pushed rows in %s", path);
        if (path_index == paths->len - 1)
            status.st_size = lister->source->pushed_bytes;
        SourceFile *file = ARENA_NEW(lister->arena, SourceFile);
        *file = listing_describe(path, &status);
        file->is_pushed = file->may_grow = true;
        g_ptr_array_add(lister->listing->files, file);
    }
    return true;
}

bool listing_scan(Arena *arena, const FileSource *source, const Access *access, Listing *listing,
                  GError **error)
{
    *listing = (Listing){arena_list(arena), arena_list(arena), arena_list(arena)};
    Lister lister = {arena, source, listing};
    Walk walk = {access, is_hidden, source->name_patterns, add_file, &lister, listing->folders};
    return add_pushed(&lister, error) &&
           (g_str_equal(source->path, PUSHED_PATH) || walk_files(arena, source->path, &walk, error));
}

GPtrArray *listing_read(Arena *arena, const FileSource *source, const Access *access, GError **error)
{
    Listing listing;
    if (!listing_scan(arena, source, access, &listing, error))
        return NULL;
    g_ptr_array_sort(listing.files, listing_compare);
    return listing.files;
}
