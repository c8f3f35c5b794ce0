#pragma once
#include "base/error.h"
#include "engine/file_scan.h"
#include "sql/build.h"
#include "tests/unit/runner.h"
#include "tests/unit/user_files.h"

/* Scans of the folder `in`. */

static Duck *duck;
static Rejects *rejects; /* NULL makes a malformed record an error */

static inline void set_up(void)
{
    scratch_set_up();
    duck = duck_open(&(DuckOptions){.threads = 3}, NULL);
    ck_assert(file_scan_register(duck, NULL) && duck_run(duck, "SET preserve_insertion_order = false", NULL));
}

static inline void tear_down(void)
{
    g_clear_pointer(&rejects, rejects_free);
    duck_close(duck);
    scratch_tear_down();
}

static inline void add_argument(Tree *tree, Rel *call, const char *name, const char *value)
{
    Argument *argument = ARENA_NEW(tree->arena, Argument);
    *argument = (Argument){arena_strdup(tree->arena, name), call->position,
                           expr_literal(tree, type_simple(TYPE_STRING), value)};
    g_ptr_array_add(call->arguments, argument);
}

/* `options` is "format name=value name=value". The source is the folder `in`. */
static inline FileSource *source_of(Tree *tree, const char *options, const char *schema)
{
    Position position = {source_new(tree->arena, scratch_path("p.sql"), 1, "", NULL, NULL)};
    Rel call = {REL_FILES, position, .arguments = arena_list(tree->arena)};
    g_auto(GStrv) words = g_strsplit(options, " ", -1);
    add_argument(tree, &call, NULL, "in");
    if (!g_str_equal(words[0], "any"))
        add_argument(tree, &call, "format", words[0]);
    add_argument(tree, &call, "schema", schema);
    for (char **word = words + 1; *word; word++) {
        g_auto(GStrv) pair = g_strsplit(*word, "=", 2);
        add_argument(tree, &call, pair[0], pair[1]);
    }
    g_autoptr(GError) error = NULL;
    FileSource *source = file_source_new(tree, &call, scratch.access, &error);
    assert_no_error(error);
    source->uses_rescued = true;
    return source;
}

/* The values of `select` over the files, a row a line; or the error's code and message. */
static inline const char *run_scan(Tree *tree, const FileSource *source, const GPtrArray *files,
                                   const char *select)
{
    g_autoptr(GString) sql = g_string_new(NULL), out = g_string_new(NULL);
    g_autoptr(GError) error = NULL;
    g_string_printf(sql, "SELECT %s FROM (", select);
    file_scan_print(tree, source, files, rejects, sql);
    g_autoptr(DuckRows) rows = duck_query(duck, g_string_append(sql, ") t")->str, &error);
    if (!rows) {
        ck_assert_msg(error_code(error) == WEIR_ERROR_DATA &&
                          file_scan_explain(tree, duck, source, files, &error),
                      "%s", error->message);
        g_string_printf(out, "%s %s", error_code_name(error_code(error)), error->message);
    }
    while (rows && duck_rows_next(rows)) {
        g_autofree char *text = duck_rows_text(rows, 0);
        g_string_append_printf(out, "%s%s", out->len ? "\n" : "", text);
    }
    g_string_replace(out, scratch_path("in"), "in", 0);
    return arena_strdup(scratch.arena, out->str);
}

static inline const char *scan(const char *options, const char *schema, const char *select)
{
    Tree *tree = tree_new(scratch.arena);
    const FileSource *source = source_of(tree, options, schema);
    return run_scan(tree, source, listing_read(scratch.arena, source, scratch.access, NULL), select);
}

#define ROWS "concat_ws('|', UNPACK(coalesce(COLUMNS(* EXCLUDE (_metadata))::VARCHAR, '-')))"

/* An expected text that starts with "!" is part of a data error. */
static inline void check_file(const char *options, const char *schema, const char *content,
                              const char *expected)
{
    scratch_write("in/f", content);
    const char *got = scan(options, schema, ROWS);
    bool right = *expected == '!' ? g_str_has_prefix(got, "DATA in/f:") && strstr(got, expected + 1)
                                  : g_str_equal(got, expected);
    ck_assert_msg(right, "%s (%s) over %.200s: expected %s, got %s", options, schema, content, expected, got);
}

static inline bool list_reject(void *list, const Reject *reject, GError **error G_GNUC_UNUSED)
{
    g_string_append_printf(list, "\n%" G_GINT64_FORMAT ": %.*s", reject->line, (int)reject->record.length,
                           reject->record.start ? reject->record.start : "");
    return true;
}

/* As scan, with a quarantine: "line: record" follows for each record in it. */
static inline const char *scan_rejecting(const char *options, const char *schema, const char *select)
{
    rejects = rejects_new(scratch.root);
    g_autoptr(GString) out = g_string_new(scan(options, schema, select));
    ck_assert(g_str_has_prefix(out->str, "DATA ") || rejects_read(rejects, list_reject, out, NULL));
    g_clear_pointer(&rejects, rejects_free);
    return arena_strdup(scratch.arena, out->str);
}
