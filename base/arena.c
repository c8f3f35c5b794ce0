#include "base/arena.h"

#include <stdalign.h>
#include <stddef.h>

enum { BLOCK_BYTES = 16 * 1024 };

typedef struct {
    void *object;
    GDestroyNotify destroy;
} Owned;

struct Arena {
    GArray *owned;
    char *next;
    size_t bytes_left;
};

Arena *arena_new(void)
{
    Arena *arena = g_new0(Arena, 1);
    arena->owned = g_array_new(FALSE, FALSE, sizeof(Owned));
    return arena;
}

void arena_free(Arena *arena)
{
    if (!arena)
        return;
    for (guint i = arena->owned->len; i > 0; i--) {
        Owned *owned = &g_array_index(arena->owned, Owned, i - 1);
        owned->destroy(owned->object);
    }
    g_array_unref(arena->owned);
    g_free(arena);
}

void *arena_own(Arena *arena, void *object, GDestroyNotify destroy)
{
    Owned owned = {object, destroy};
    if (object)
        g_array_append_val(arena->owned, owned);
    return object;
}

void *arena_alloc(Arena *arena, size_t bytes)
{
    bytes = (MAX(bytes, 1) + alignof(max_align_t) - 1) & ~(alignof(max_align_t) - 1);
    if (bytes > BLOCK_BYTES / 4)
        return arena_own(arena, g_malloc0(bytes), g_free);
    if (bytes > arena->bytes_left) {
        arena->next = arena_own(arena, g_malloc0(BLOCK_BYTES), g_free);
        arena->bytes_left = BLOCK_BYTES;
    }
    void *memory = arena->next;
    arena->next += bytes;
    arena->bytes_left -= bytes;
    return memory;
}

char *arena_strdup(Arena *arena, const char *text)
{
    if (!text)
        return NULL;
    size_t bytes = strlen(text) + 1;
    return memcpy(arena_alloc(arena, bytes), text, bytes);
}

char *arena_printf(Arena *arena, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    return arena_own(arena, text, g_free);
}

GPtrArray *arena_list(Arena *arena)
{
    return arena_own(arena, g_ptr_array_new(), (GDestroyNotify)g_ptr_array_unref);
}

GPtrArray *arena_list_of(Arena *arena, ...)
{
    GPtrArray *list = arena_list(arena);
    va_list items;
    va_start(items, arena);
    for (void *item; (item = va_arg(items, void *));)
        g_ptr_array_add(list, item);
    va_end(items);
    return list;
}

GPtrArray *arena_concat(Arena *arena, const GPtrArray *first, const GPtrArray *second)
{
    GPtrArray *list = arena_list(arena);
    FOR_EACH (void, item, first)
        g_ptr_array_add(list, item);
    FOR_EACH (void, item, second)
        g_ptr_array_add(list, item);
    return list;
}
