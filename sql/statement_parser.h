#pragma once
#include "sql/parse.h"
#include "sql/parser.h"

/* What the files that parse a pipeline's statements share. */

typedef struct {
    const char *phrase; /* NULL ends a list */
    const char *advice;
} Refusal;

/* Refuses by name whichever of the phrases comes next. */
void refuse_with_advice(Parser *parser, const Refusal *refusals);

typedef struct {
    const char *phrase; /* NULL ends a list, which has 32 at most */
    void (*parse)(Parser *parser, void *into);
} Clause;

/* Takes any of the clauses, in any order, each once at most. */
void parse_clauses(Parser *parser, const Clause *clauses, const Refusal *refusals, void *into);

/* Columns, expectations and keys, after the opening bracket. */
void parse_dataset_items(Parser *parser, Statement *statement);
void parse_dataset_clauses(Parser *parser, Statement *statement);
/* (a, b.c), appended to `columns` as LayoutColumn. */
void parse_layout_columns(Parser *parser, GPtrArray *columns);

void parse_statement_query(Parser *parser, Statement *statement);
/* Whether APPLY CHANGES or AUTO CDC comes next. */
bool at_change_flow(const Parser *parser);
/* From INSERT, AUTO CDC or APPLY CHANGES on. Only a STATEMENT_FLOW names a target. */
void parse_flow(Parser *parser, Statement *statement);

/* As text_since, with each :name replaced by its value, so that the text parses without the parameters. */
const char *bound_text_since(const Parser *parser, Position start);
