#include "pipeline/outside.h"

#include <pthread.h>

/* A line is "KIND PARTS STREAM NAME DIGEST", with no spaces between its first four: what was looked for, how
 * many parts its name was written with, and whether it was read as a stream. */
enum { TABLE = 't', VIEW = 'v', NAME_START = 3 };

struct Outside {
    const Surroundings *surroundings;
    pthread_mutex_t lock;
    GTree *answers; /* lines */
};

static int compare_lines(const void *one, const void *other, void *unused G_GNUC_UNUSED)
{
    return strcmp(one, other);
}

Outside *outside_new(Arena *arena, const Surroundings *surroundings)
{
    Outside *outside = ARENA_NEW(arena, Outside);
    GTree *answers = g_tree_new_full(compare_lines, NULL, g_free, NULL);
    *outside = (Outside){surroundings, PTHREAD_MUTEX_INITIALIZER,
                         arena_own(arena, answers, (GDestroyNotify)g_tree_unref)};
    return outside;
}

static char *line_of(char kind, const char *name, const Rel *leaf, const cJSON *answer)
{
    g_autofree char *text = answer ? json_print(answer) : NULL;
    g_autofree char *digest = g_compute_checksum_for_string(G_CHECKSUM_SHA256, text ?: "", -1);
    return g_strdup_printf("%c%u%d%s %s", kind, leaf ? leaf->name->len : 0, leaf && leaf->stream, name,
                           digest);
}

static char *line_of_table(const char *name, const Rel *leaf, const Type *schema)
{
    g_autoptr(cJSON) answer = schema ? type_to_json(schema) : NULL;
    return line_of(TABLE, name, leaf, answer);
}

static bool find_table(void *context, const char *name, const Rel *leaf, const Type **schema, void **binding,
                       GError **error)
{
    Outside *outside = context;
    pthread_mutex_lock(&outside->lock);
    bool answered =
        outside->surroundings->find_table(outside->surroundings->context, name, leaf, schema, binding, error);
    if (answered)
        g_tree_insert(outside->answers, line_of_table(name, leaf, *schema), NULL);
    pthread_mutex_unlock(&outside->lock);
    return answered;
}

static bool find_view(void *context, const char *name, const cJSON **saved, GError **error)
{
    Outside *outside = context;
    pthread_mutex_lock(&outside->lock);
    bool answered = outside->surroundings->find_view(outside->surroundings->context, name, saved, error);
    if (answered)
        g_tree_insert(outside->answers, line_of(VIEW, name, NULL, *saved), NULL);
    pthread_mutex_unlock(&outside->lock);
    return answered;
}

static GPtrArray *table_names(void *context, GError **error)
{
    Outside *outside = context;
    pthread_mutex_lock(&outside->lock);
    GPtrArray *names = outside->surroundings->table_names(outside->surroundings->context, error);
    pthread_mutex_unlock(&outside->lock);
    return names;
}

/* Not noted: flows follow their files' columns as they run. */
static bool infer_schema(void *context, Tree *tree, FileSource *source, bool streams, GError **error)
{
    Outside *outside = context;
    pthread_mutex_lock(&outside->lock);
    bool inferred =
        outside->surroundings->infer_schema(outside->surroundings->context, tree, source, streams, error);
    pthread_mutex_unlock(&outside->lock);
    return inferred;
}

static bool find_pushed(void *context, Arena *arena, const char *pipeline_id, const char *table,
                        FileSource *source, GError **error)
{
    Outside *outside = context;
    pthread_mutex_lock(&outside->lock);
    bool found = outside->surroundings->find_pushed(outside->surroundings->context, arena, pipeline_id, table,
                                                    source, error);
    pthread_mutex_unlock(&outside->lock);
    return found;
}

Surroundings outside_surroundings(Outside *outside)
{
    const Surroundings *inner = outside->surroundings;
    return (Surroundings){.find_table = find_table,
                          .table_names = table_names,
                          .context = outside,
                          .access = inner->access,
                          .infer_schema = inner->infer_schema ? infer_schema : NULL,
                          .find_pushed = inner->find_pushed ? find_pushed : NULL,
                          .find_view = inner->find_view ? find_view : NULL};
}

void outside_print_answers(const Outside *outside, GString *out)
{
    for (GTreeNode *node = g_tree_node_first(outside->answers); node; node = g_tree_node_next(node))
        g_string_append_printf(out, "%s\n", (char *)g_tree_node_key(node));
}

/* The line that its question would give now, or NULL. */
static char *ask_again(const Surroundings *surroundings, const char *line)
{
    const char *end = strrchr(line, ' ');
    if (!end || end - line <= NAME_START)
        return NULL;
    g_autoptr(Arena) arena = arena_new();
    g_autoptr(GError) error = NULL;
    const char *name = arena_printf(arena, "%.*s", (int)(end - line - NAME_START), line + NAME_START);
    Rel leaf = {.kind = REL_TABLE, .name = arena_list(arena), .stream = line[2] == '1'};
    for (char *rest = arena_strdup(arena, name); rest;)
        g_ptr_array_add(leaf.name, strsep(&rest, "."));
    while (leaf.name->len > (guint)(line[1] - '0'))
        g_ptr_array_remove_index(leaf.name, 0);

    const cJSON *saved = NULL;
    const Type *schema = NULL;
    void *binding = NULL;
    if (*line == VIEW)
        return surroundings->find_view(surroundings->context, name, &saved, &error)
                   ? line_of(VIEW, name, NULL, saved)
                   : NULL;
    return surroundings->find_table(surroundings->context, name, &leaf, &schema, &binding, &error)
               ? line_of_table(name, &leaf, schema)
               : NULL;
}

bool outside_answers_hold(const Surroundings *surroundings, const char *lines)
{
    g_auto(GStrv) each = g_strsplit(lines, "\n", -1);
    for (char **line = each; *line && **line; line++) {
        g_autofree char *now = ask_again(surroundings, *line);
        if (g_strcmp0(now, *line) != 0)
            return false;
    }
    return true;
}
