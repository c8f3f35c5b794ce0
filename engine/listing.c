#include "engine/listing.h"

#include "pipeline/walk.h"

typedef struct {
    Arena *arena;
    GPtrArray *files;
} Listing;

/* As in Spark: markers, checksums and files that are still being copied, but not folders like _day=1. */
static bool is_hidden(const char *name)
{
    return name[0] == '.' || (name[0] == '_' && !strchr(name, '=')) || g_str_has_suffix(name, "._COPYING_");
}

static int64_t nanoseconds(struct timespec time)
{
    const int64_t ns_per_second = 1000000000, latest = INT64_MAX / ns_per_second - 1;
    return CLAMP(time.tv_sec, -latest, latest) * ns_per_second + time.tv_nsec;
}

SourceFile listing_describe(const char *path, const struct stat *status)
{
    return (SourceFile){path, status->st_size, nanoseconds(status->st_mtim), nanoseconds(status->st_ctim),
                        .end = status->st_size};
}

static void add_file(void *context, const char *path, const struct stat *status)
{
    Listing *listing = context;
    SourceFile *file = ARENA_NEW(listing->arena, SourceFile);
    *file = listing_describe(path, status);
    g_ptr_array_add(listing->files, file);
}

static int compare_files(const void *left, const void *right)
{
    const SourceFile *a = *(SourceFile *const *)left, *b = *(SourceFile *const *)right;
    if (a->modified_ns != b->modified_ns)
        return a->modified_ns < b->modified_ns ? -1 : 1;
    return strcmp(a->path, b->path);
}

GPtrArray *listing_read(Arena *arena, const FileSource *source, const Access *access, GError **error)
{
    Listing listing = {arena, arena_list(arena)};
    Walk walk = {access, is_hidden, source->name_patterns, add_file, &listing};
    if (!walk_files(arena, source->path, &walk, error))
        return NULL;
    g_ptr_array_sort(listing.files, compare_files);
    return listing.files;
}
