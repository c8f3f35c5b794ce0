#pragma once
#include "sql/change_spec.h"

#define CAPTURE_START "__START_AT"
#define CAPTURE_END "__END_AT"

/* In the order in which events of one key and sequence apply. */
typedef enum { EVENT_UPSERT, EVENT_DELETE, EVENT_TRUNCATE } EventKind;

/* What a change flow knows of each event, beside the values that it gives the table's columns. These are
 * columns of a node below the flow's query, with only projections in between. */
typedef struct {
    const ChangeSpec *spec;
    Column *kind;     /* an EventKind, as an INT */
    Column *sequence; /* what is compared: text is respelt, so that numbers and times sort by their values */
    Column *given_sequence; /* as the event has it, if it has a fault */
    Column *listed; /* COLUMNS TO UPDATE: lower-case names, each between newlines; NULL for all. Or none. */
    Column *fault;  /* why the event cannot be applied, as a STRING; NULL if it can */
} ChangeCapture;

/* Takes the analysed `SELECT * FROM STREAM(src)`, and returns the query that stands for the flow from then
 * on: a row for each event, with the columns that the table gets (for type 2 also __START_AT and __END_AT).
 * Only projections, such as a column list's, may be put on top of it. */
Rel *change_capture_analyse(Tree *tree, const ChangeSpec *spec, Rel *source, const ChangeCapture **capture,
                            GError **error);

Expr *change_capture_kind(Tree *tree, EventKind kind);
bool change_capture_is_key(const ChangeCapture *capture, const char *name);
/* Whether a selection takes in the column. */
bool selection_has(const ColumnSelection *selection, const char *name);

/* Equal for flows that can share one table's state, and for a flow and its harmless edits. */
const char *change_capture_rules(Arena *arena, const ChangeCapture *capture);
