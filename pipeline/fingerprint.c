#include "pipeline/fingerprint.h"

#include "pipeline/file_source.h"
#include "sql/lex.h"

void fingerprint_add(GChecksum *digest, const char *text)
{
    g_checksum_update(digest, (const guchar *)text, (gssize)strlen(text) + 1);
}

static void add_tokens(GChecksum *digest, const char *text)
{
    g_autoptr(Arena) arena = arena_new();
    g_autoptr(GArray) tokens = lex(arena, text);
    for (const Token *token = &g_array_index(tokens, Token, 0); token->kind != TOKEN_END; token++) {
        /* Raw bytes, as the same characters mean other things in other quotes. */
        g_checksum_update(digest, (const guchar *)text + token->start, (gssize)(token->end - token->start));
        fingerprint_add(digest, "");
    }
    fingerprint_add(digest, ";");
}

static void add_dataset(GChecksum *digest, Arena *arena, const Dataset *dataset)
{
    static const char *const actions[] = {
        [VIOLATION_COUNT] = "count", [VIOLATION_DROP_ROW] = "drop", [VIOLATION_FAIL_UPDATE] = "fail"};
    const Statement *statement = dataset->statement;
    fingerprint_add(digest, datasets_short_name(dataset->owner, dataset->full_name));
    FOR_EACH (ColumnDefinition, column, statement->columns) {
        fingerprint_add(digest, column->not_null ? "column not null" : "column");
        fingerprint_add(digest, column->name);
        fingerprint_add(digest, column->type ? type_name(arena, column->type) : "");
        if (column->value_text)
            add_tokens(digest, column->value_text);
    }
    FOR_EACH (Expectation, expectation, statement->expectations) {
        fingerprint_add(digest, actions[expectation->action]);
        fingerprint_add(digest, expectation->name);
        add_tokens(digest, expectation->condition_text);
    }
}

static void add_query(GChecksum *digest, const Datasets *datasets, const Statement *statement)
{
    fingerprint_add(digest, statement->catalog ? statement->catalog : datasets->defaults.catalog);
    fingerprint_add(digest, statement->schema ? statement->schema : datasets->defaults.schema);
    add_tokens(digest, statement->query_text);
}

const char *fingerprint_of(const Lookup *lookup, const Dataset *table, const Feed *feed)
{
    Arena *arena = lookup->tree->arena;
    g_autoptr(GChecksum) digest = g_checksum_new(G_CHECKSUM_SHA256);
    fingerprint_add(digest, lookup->tree->time_zone ? lookup->tree->time_zone : "UTC");
    add_dataset(digest, arena, table);
    add_query(digest, table->owner, feed->statement);
    FOR_EACH (Dataset, view, lookup->views) {
        add_dataset(digest, arena, view);
        add_query(digest, view->owner, view->statement);
    }
    /* A name means another table once a private one takes it. */
    FOR_EACH (char, input, lookup->inputs)
        fingerprint_add(digest, input);
    /* A relative path means other files once its SQL file moves. */
    FOR_EACH (FileSource, source, lookup->file_sources)
        fingerprint_add(digest, source->path);
    return arena_strdup(arena, g_checksum_get_string(digest));
}
