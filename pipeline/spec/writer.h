#pragma once
#include "pipeline/spec/value.h"
#include "sql/tree.h"

/* Writes one statement from a spec's values. Whatever a value holds, it stays what its key says it is: names
 * and texts are quoted, and SQL cannot reach past its own brackets. Each function notes the value as the
 * origin of what it writes, and complains of a value that is unfit. */
typedef struct {
    Tree *tree;
    Problems *problems;
    GString *text, *origins, *key; /* the last is scratch */
    int line;                      /* of `text`, from 0 */
} Writer;

Writer writer_start(Tree *tree, Problems *problems);
void writer_clear(Writer *writer);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Writer, writer_clear)

/* Weir's own words, on one line; the second starts a stretch that comes from `origin`. */
void write_words(Writer *writer, const char *words);
void write_from(Writer *writer, const Value *origin, const char *words);

void write_quoted(Writer *writer, const char *text, char quote);
/* These write `words` and then the value, or nothing if it is NULL. */
void write_string(Writer *writer, const char *words, const Value *value);
void write_name(Writer *writer, const char *words, const Value *value);
void write_dotted_name(Writer *writer, const char *words, const Value *value);
void write_type(Writer *writer, const char *words, Value *value);
/* In brackets. */
void write_expression(Writer *writer, const char *words, Value *value);
/* An expression with or without AS and a name, or a star. */
void write_select_item(Writer *writer, const char *words, Value *value);
/* It must end the statement. */
void write_query(Writer *writer, const char *words, Value *value);
