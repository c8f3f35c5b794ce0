#pragma once
#include "pipeline/dataset.h"

/* A dataset whose files have yet to show their columns cannot be analysed. That is no mistake: it waits, and
 * so do those that read it. The error's message says for what. */
#define WAITING_ERROR g_quark_from_static_string("weir-waiting")

static inline bool error_is_waiting(const GError *error)
{
    return error && error->domain == WAITING_ERROR;
}
