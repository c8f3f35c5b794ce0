/* A libFuzzer target for the decoders of source files. An input's first byte picks the format and options,
 * and the rest is the file. scripts/fuzz builds and runs it. */
#include "base/error.h"
#include "engine/file_scan.h"
#include "sql/build.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

#define FLAT "a STRING, b BIGINT, c DOUBLE, d DECIMAL(9, 2), e DATE, f TIMESTAMP, g BOOLEAN, h BINARY"
static const char nested[] =
    FLAT ", i ARRAY<INT>, j MAP<STRING, FLOAT>, k STRUCT<a: STRING, i: ARRAY<STRUCT<b: TINYINT>>>";

/* The names and values of read_files' arguments. seeds.py knows their order. */
static const char *const calls[][9] = {
    {"format", "json", "schema", nested},
    {"format", "json", "schema", nested, "multiLine", "true", "rescuedDataColumn", "rescued"},
    {"format", "json", "schema", nested, "allowComments", "true", "allowSingleQuotes", "true"},
    {"format", "csv", "schema", FLAT},
    {"format", "csv", "schema", FLAT, "multiLine", "true", "rescuedDataColumn", "rescued"},
    {"format", "csv", "schema", FLAT, "encoding", "UTF-16", "sep", "||"},
    {"format", "csv", "schema", FLAT, "comment", "#", "timestampFormat", "d MMM yyyy[ HH:mm]"},
    {"format", "text", "schema", "value STRING"},
};

static Duck *duck;
static Access *access_rules;
static char *folder, *path;

static void start(void)
{
    g_log_set_always_fatal(G_LOG_LEVEL_CRITICAL | G_LOG_LEVEL_WARNING);
    folder = g_dir_make_tmp("weir-fuzz-XXXXXX", NULL);
    g_autofree char *files = g_build_filename(folder, "files", NULL);
    g_assert(mkdir(files, 0700) == 0);
    path = g_build_filename(files, "input", NULL);
    access_rules = access_new(folder, NULL);
    duck = duck_open(&(DuckOptions){.threads = 1}, NULL);
    g_assert(file_scan_register(duck, NULL));
}

static void add_argument(Tree *tree, Rel *call, const char *name, const char *value)
{
    Argument *argument = ARENA_NEW(tree->arena, Argument);
    *argument = (Argument){name, call->position, expr_literal(tree, type_simple(TYPE_STRING), value)};
    g_ptr_array_add(call->arguments, argument);
}

static FileSource *source_for(Tree *tree, const char *const *words)
{
    Rel call = {
        REL_FILES, {source_new(tree->arena, path, 1, "", NULL, NULL)}, .arguments = arena_list(tree->arena)};
    add_argument(tree, &call, NULL, path);
    for (; *words; words += 2)
        add_argument(tree, &call, words[0], words[1]);
    g_autoptr(GError) error = NULL;
    FileSource *source = file_source_new(tree, &call, access_rules, &error);
    g_assert_no_error(error);
    source->uses_rescued = true;
    return source;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    if (!duck)
        start();
    if (!size)
        return 0;
    g_assert(g_file_set_contents_full(path, (const char *)data + 1, (gssize)size - 1,
                                      G_FILE_SET_CONTENTS_NONE, 0600, NULL));
    g_autoptr(Arena) arena = arena_new();
    Tree *tree = tree_new(arena);
    const FileSource *source = source_for(tree, calls[*data % G_N_ELEMENTS(calls)]);
    Rejects *rejects = rejects_new(folder);
    g_autoptr(GString) sql = g_string_new(NULL);
    file_scan_print(tree, source, listing_read(arena, source, access_rules, NULL), rejects, sql);
    /* A file may be refused, but only for what it holds. */
    g_autoptr(GError) error = NULL;
    if (!duck_run(duck, sql->str, &error) && error_code(error) != WEIR_ERROR_DATA)
        g_error("%s", error->message);
    rejects_free(rejects);
    return 0;
}
