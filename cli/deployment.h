#pragma once
#include "cli/client.h"

/* Makes a daemon's pipeline match what a command line says. */
typedef struct {
    const cJSON *spec;     /* from spec_for_path, with any other members that are to be set */
    const char *also_drop; /* a member to take out, or NULL */
    bool may_move;         /* a pipeline of that name with other sources is edited, not refused */
    bool validates;        /* nothing is stored unless the sources build */
} Deployment;

typedef enum { PLACEMENT_CREATED, PLACEMENT_EDITED, PLACEMENT_UNCHANGED } Placement;

/* Creates the pipeline, or edits the one of its name, which keeps whatever else was set through the API.
 * Returns its id, for g_free. */
char *deployment_apply(Client *client, const Deployment *deployment, Placement *placement, GError **error);
