#include "engine/file_names.h"

static const char *suffix_among(const char *path, const char *const *suffixes)
{
    const char *suffix = strrchr(path, '.');
    for (; suffix && *suffixes; suffixes++)
        if (g_ascii_strcasecmp(suffix, *suffixes) == 0)
            return suffix;
    return NULL;
}

const char *file_name_temporary_suffix(const char *path)
{
    static const char *const suffixes[] = {".tmp",        ".temp",       ".part",     ".partial",
                                           ".filepart",   ".crdownload", ".download", ".uploading",
                                           ".inprogress", NULL};
    const char *last = path + strlen(path) - 1;
    return *last == '~' ? last : suffix_among(path, suffixes);
}

const char *file_name_unpacked(Arena *arena, const char *path)
{
    const char *suffix = suffix_among(path, (const char *const[]){".gz", ".gzip", ".zst", ".zstd", NULL});
    return suffix ? arena_printf(arena, "%.*s", (int)(suffix - path), path) : path;
}

static bool is_in_count(char c)
{
    return g_ascii_isdigit(c) || strchr("._-:", c);
}

const char *file_name_unrotated(Arena *arena, const char *path)
{
    const char *unpacked = file_name_unpacked(arena, path), *name = basename(unpacked);
    const char *end = name + strlen(name);
    while (end > name && is_in_count(end[-1]))
        end--;
    end += strspn(end, "0123456789");
    bool has_extension = memchr(name, '.', end - name) != NULL;
    return *end && has_extension ? arena_printf(arena, "%.*s", (int)(end - unpacked), unpacked) : unpacked;
}

const char *file_name_undated(Arena *arena, const char *path)
{
    const char *unpacked = file_name_unpacked(arena, path), *name = basename(unpacked);
    const char *extension = strrchr(name, '.') ?: name + strlen(name), *end = extension;
    while (end > name && (is_in_count(end[-1]) || (end[-1] == 'T' && g_ascii_isdigit(*end))))
        end--;
    end += strspn(end, "T0123456789");
    bool is_dated = end > name && end < extension && g_ascii_isdigit(end[1]);
    return is_dated ? arena_printf(arena, "%.*s%s", (int)(end - unpacked), unpacked, extension) : unpacked;
}

bool file_name_could_be_rotation(const char *path, const char *other)
{
    size_t length = strlen(path),
           stem = strrchr(basename(path), '.') ? (size_t)(strrchr(path, '.') - path) : length;
    if (strncmp(path, other, stem) != 0)
        return false;
    const char *rest = other + (strncmp(path, other, length) == 0 ? length : stem);
    return *rest && strchr("._-", *rest) && g_ascii_isdigit(rest[1]);
}
