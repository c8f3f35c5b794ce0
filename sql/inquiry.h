#pragma once
#include "sql/tree.h"

/* What the SQL endpoint may be asked: a query, or a question about the catalog. */

typedef enum {
    INQUIRY_QUERY,
    INQUIRY_SHOW_CATALOGS,
    INQUIRY_SHOW_SCHEMAS,
    INQUIRY_SHOW_TABLES, /* views too */
    INQUIRY_SHOW_VIEWS,
    INQUIRY_SHOW_COLUMNS,
    INQUIRY_DESCRIBE,
    INQUIRY_DESCRIBE_HISTORY,
} InquiryKind;

typedef struct {
    InquiryKind kind;
    Position position;
    Rel *query;          /* not yet analysed; a bare REL_TABLE where a table is asked about */
    GPtrArray *within;   /* the parts of the name after IN, or NULL */
    const char *pattern; /* after LIKE, or NULL */
} Inquiry;

/* Failures are WEIR_ERROR_INVALID with a position. */
bool parse_inquiry(Tree *tree, const Source *source, Inquiry *inquiry, GError **error);
