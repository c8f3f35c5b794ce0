#pragma once
#include "pipeline/definition.h"

/* A dataset whose files have yet to show their columns cannot be analysed. That is no mistake: it waits, and
 * so do those that read it. The error's message says for what. */
#define WAITING_ERROR g_quark_from_static_string("weir-waiting")

static inline bool fail_waiting(GError **error, const char *awaited)
{
    g_set_error_literal(error, WAITING_ERROR, 0, awaited);
    return false;
}

static inline bool error_is_waiting(const GError *error)
{
    return error && error->domain == WAITING_ERROR;
}

/* Stands in for a draft that failed with such an error. Its flow has `waits` and the tables that its
 * statements name, but no query, schema or fingerprint. */
FlowDraft *waiting_draft(Tree *tree, const Dataset *table, const Feed *feed, const cJSON *configuration,
                         const GError *error);

/* Adds to `lookup` the views and tables that `statement` names, directly or through those views. */
void waiting_find_inputs(Lookup *lookup, const Statement *statement);
