#pragma once
#include <glib.h>

/* Memory that is freed all at once: trees share nodes freely and nobody frees one. Use from one thread. */
typedef struct Arena Arena;

Arena *arena_new(void);
void arena_free(Arena *arena);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Arena, arena_free)

/* Zeroed memory. */
void *arena_alloc(Arena *arena, size_t bytes);
#define ARENA_NEW(arena, Type) ((Type *)arena_alloc(arena, sizeof(Type)))

/* Makes the arena call `destroy` on `object` when it is freed, newest first. Returns `object`; accepts NULL.
 */
void *arena_own(Arena *arena, void *object, GDestroyNotify destroy);

/* Accepts NULL. */
char *arena_strdup(Arena *arena, const char *text);
char *arena_printf(Arena *arena, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* An empty list. */
GPtrArray *arena_list(Arena *arena);
/* A list of the arguments before the NULL. */
GPtrArray *arena_list_of(Arena *arena, ...) G_GNUC_NULL_TERMINATED;
/* A new list of `first`'s items and then `second`'s. Either may be NULL. */
GPtrArray *arena_concat(Arena *arena, const GPtrArray *first, const GPtrArray *second);

/* Loops over a GPtrArray, which may be NULL; `item##_index` counts from 0. `list` is evaluated at each turn.
 *     FOR_EACH (Column, column, rel->columns) ... */
// NOLINTBEGIN(bugprone-macro-parentheses): a type and a declarator cannot stand in parentheses.
#define FOR_EACH(Type, item, list)                                                                           \
    for (guint item##_index = 0, item##_go = 1; item##_go && item##_index < list_length(list);               \
         item##_index++)                                                                                     \
        for (Type *item = (item##_go = 0, (list)->pdata[item##_index]); !item##_go; item##_go = 1)
// NOLINTEND(bugprone-macro-parentheses)

static inline guint list_length(const GPtrArray *list)
{
    return list ? list->len : 0;
}
