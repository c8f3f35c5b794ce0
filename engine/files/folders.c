#include "engine/files/records.h"

static const char *unescaped(Arena *arena, const char *start, const char *end)
{
    g_autofree char *decoded = g_uri_unescape_segment(start, end, NULL);
    bool is_decoded = decoded && g_utf8_validate(decoded, -1, NULL);
    return arena_own(arena, is_decoded ? g_steal_pointer(&decoded) : g_utf8_make_valid(start, end - start),
                     g_free);
}

static bool is_wanted(const FileSource *source, const char *name)
{
    FOR_EACH (char, wanted, source->partition_columns)
        if (name_equal(wanted, name))
            return true;
    return !source->partition_columns;
}

GPtrArray *folder_values(Arena *arena, const FileSource *source, const char *path)
{
    GPtrArray *values = arena_list(arena);
    if (!strchr(path, '='))
        return values;
    g_autofree char *source_path = g_strconcat(source->path, "/", NULL);
    g_auto(GStrv) parts = g_strsplit(path, "/", -1);
    for (char **folder = parts; folder[1]; folder++) {
        const char *equals = strchr(*folder, '=');
        g_autofree char *part = g_strconcat("/", *folder, "/", NULL);
        if (!equals || equals == *folder || strstr(source_path, part))
            continue;
        FolderValue *value = ARENA_NEW(arena, FolderValue);
        value->name = unescaped(arena, *folder, equals);
        if (equals[1] && !g_str_equal(equals + 1, "__HIVE_DEFAULT_PARTITION__"))
            value->value = unescaped(arena, equals + 1, strchr(equals, '\0'));
        if (is_wanted(source, value->name))
            g_ptr_array_add(values, value);
    }
    return values;
}

const FolderValue *folder_value_find(const GPtrArray *values, const char *name)
{
    const FolderValue *found = NULL;
    FOR_EACH (FolderValue, value, values)
        found = name_equal(value->name, name) ? value : found;
    return found;
}
