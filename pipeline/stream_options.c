#include "pipeline/stream_options.h"

#include "base/byte_size.h"
#include "base/spelling.h"
#include "sql/build.h"

/* Each returns NULL, or what the value should have been. */
typedef const char *ReadOption(Tree *tree, Expr *value, StreamOptions *options);

static const char *read_skipping(G_GNUC_UNUSED Tree *tree, Expr *value, StreamOptions *options)
{
    options->skips_changes = name_equal(value->text, "true");
    return options->skips_changes || name_equal(value->text, "false") ? NULL : "true or false";
}

static const char *read_version(G_GNUC_UNUSED Tree *tree, Expr *value, StreamOptions *options)
{
    options->starts_at_latest = name_equal(value->text, "latest");
    return options->starts_at_latest ||
                   g_ascii_string_to_signed(value->text, 10, 0, INT64_MAX, &options->starting_version, NULL)
               ? NULL
               : "a version's number or 'latest'";
}

static const char *read_time(Tree *tree, Expr *value, StreamOptions *options)
{
    if (value->type->kind != TYPE_STRING && !type_is_datetime(value->type))
        return "a date or a timestamp";
    options->starting_time = expr_cast(tree, value, type_simple(TYPE_TIMESTAMP));
    return NULL;
}

static const char *read_files(G_GNUC_UNUSED Tree *tree, Expr *value, StreamOptions *options)
{
    return g_ascii_string_to_signed(value->text, 10, 1, INT64_MAX, &options->max_files, NULL)
               ? NULL
               : "a whole number above 0";
}

static const char *read_bytes(G_GNUC_UNUSED Tree *tree, Expr *value, StreamOptions *options)
{
    return byte_size_parse(value->text, &options->max_bytes) ? NULL : "a size above 0, such as '10g'";
}

static const struct {
    const char *name;
    ReadOption *read;
    const char *advice; /* for one that is refused */
} known_options[] = {
    {"skipChangeCommits", read_skipping},
    {"startingVersion", read_version},
    {"startingTimestamp", read_time},
    {"maxFilesPerTrigger", read_files},
    {"maxBytesPerTrigger", read_bytes},
    {"ignoreChanges", .advice = "use skipChangeCommits"},
    {"ignoreDeletes", .advice = "use skipChangeCommits"},
    {"readChangeFeed", .advice = "a materialized view follows a table's updates and deletes"},
};

static bool read_option(Tree *tree, const Argument *option, StreamOptions *options, GError **error)
{
    GPtrArray *names = arena_list(tree->arena);
    for (size_t i = 0; i < G_N_ELEMENTS(known_options); i++) {
        const char *name = known_options[i].name;
        g_ptr_array_add(names, (char *)name);
        if (!name_equal(name, option->name))
            continue;
        if (known_options[i].advice)
            return fail_at(error, option->position, "%s is not supported; %s", name, known_options[i].advice);
        const char *wanted = option->value->kind == EXPR_LITERAL && option->value->text
                                 ? known_options[i].read(tree, option->value, options)
                                 : "a literal";
        return !wanted || fail_at(error, option->position, "%s must be %s", name, wanted);
    }
    return fail_at(error, option->position, "the stream option %s is not supported%s", option->name,
                   spelling_hint(tree->arena, option->name, names));
}

static bool read_options(Tree *tree, const GPtrArray *given, StreamOptions *options, GError **error)
{
    FOR_EACH (Argument, option, given) {
        for (guint i = 0; i < option_index; i++)
            if (name_equal(((Argument *)given->pdata[i])->name, option->name))
                return fail_at(error, option->position, "%s is given twice", option->name);
        if (!read_option(tree, option, options, error))
            return false;
    }
    return !options->starting_time || (!options->starts_at_latest && options->starting_version < 0) ||
           fail_at(error, options->position, "give startingVersion or startingTimestamp, not both");
}

static bool are_equal(const StreamOptions *a, const StreamOptions *b)
{
    return a->skips_changes == b->skips_changes && a->starts_at_latest == b->starts_at_latest &&
           a->starting_version == b->starting_version && expr_equal(a->starting_time, b->starting_time) &&
           a->max_files == b->max_files && a->max_bytes == b->max_bytes;
}

const StreamOptions *stream_options_of(const GPtrArray *known, const char *table)
{
    FOR_EACH (StreamOptions, options, known)
        if (g_str_equal(options->table, table))
            return options;
    return NULL;
}

bool stream_options_add(Tree *tree, const Rel *leaf, const char *table, GPtrArray *known, GError **error)
{
    StreamOptions *options = ARENA_NEW(tree->arena, StreamOptions);
    *options = (StreamOptions){table, leaf->position, .starting_version = -1};
    if (!read_options(tree, leaf->arguments, options, error))
        return false;
    const StreamOptions *earlier = stream_options_of(known, table);
    if (!earlier)
        g_ptr_array_add(known, options);
    return !earlier || are_equal(earlier, options) ||
           fail_at(
               error, leaf->position,
               "this flow streams the table twice with different options: make them equal, or use two flows");
}
