#include "pipeline/fingerprint.h"

#include "pipeline/file_source.h"
#include "sql/lex.h"

void fingerprint_add(GChecksum *digest, const char *text)
{
    g_checksum_update(digest, (const guchar *)text, (gssize)strlen(text) + 1);
}

static bool is(const Token *token, TokenKind kind, const char *text)
{
    return token->kind == kind && g_ascii_strcasecmp(token->text, text) == 0;
}

/* The token after the statement's first AS outside brackets. */
static const Token *query_start(const Token *token)
{
    for (int depth = 0; token->kind != TOKEN_END; token++) {
        depth += is(token, TOKEN_SYMBOL, "(") - is(token, TOKEN_SYMBOL, ")");
        if (depth == 0 && is(token, TOKEN_WORD, "AS"))
            return token + 1;
    }
    return token;
}

static void add_tokens(GChecksum *digest, const char *text, bool query_only)
{
    g_autoptr(Arena) arena = arena_new();
    g_autoptr(GArray) tokens = lex(arena, text);
    const Token *first = &g_array_index(tokens, Token, 0);
    for (const Token *token = query_only ? query_start(first) : first; token->kind != TOKEN_END; token++) {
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
    fingerprint_add(digest, dataset->full_name);
    FOR_EACH (ColumnDefinition, column, statement->columns) {
        fingerprint_add(digest, column->not_null ? "column not null" : "column");
        fingerprint_add(digest, column->name);
        fingerprint_add(digest, column->type ? type_name(arena, column->type) : "");
    }
    FOR_EACH (Expectation, expectation, statement->expectations) {
        fingerprint_add(digest, actions[expectation->action]);
        fingerprint_add(digest, expectation->name);
        add_tokens(digest, expectation->condition_text, false);
    }
    add_tokens(digest, statement->text, true);
}

const char *fingerprint_of(const Lookup *lookup, const Dataset *table)
{
    Arena *arena = lookup->tree->arena;
    g_autoptr(GChecksum) digest = g_checksum_new(G_CHECKSUM_SHA256);
    fingerprint_add(digest, lookup->datasets->defaults.catalog);
    fingerprint_add(digest, lookup->datasets->defaults.schema);
    fingerprint_add(digest, lookup->tree->time_zone ? lookup->tree->time_zone : "UTC");
    add_dataset(digest, arena, table);
    FOR_EACH (Dataset, view, lookup->views)
        add_dataset(digest, arena, view);
    /* A relative path means other files once its SQL file moves. */
    FOR_EACH (FileSource, source, lookup->file_sources)
        fingerprint_add(digest, source->path);
    return arena_strdup(arena, g_checksum_get_string(digest));
}
