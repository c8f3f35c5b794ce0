#pragma once
#include "cli/options.h"
#include "cli/target.h"

/* What the commands that operate a daemon's pipelines share. */
typedef struct {
    Target target;
    gboolean json;
    char **operands;
    /* Set by call_connect. */
    Connection *connection;
    Client *client;
    char *route; /* of the pipeline that the first operand names, if there is one */
} Call;

// clang-format off
#define JSON_OPTION(flag) {"json", 0, 0, G_OPTION_ARG_NONE, &(flag), "Print JSON, for scripts", NULL}
#define CALL_OPTIONS(call) JSON_OPTION((call).json), TARGET_OPTIONS((call).target)
/* For a command that works on the folder's files. */
#define FOLDER_OPTIONS(call) JSON_OPTION((call).json), \
    {"data", 0, 0, G_OPTION_ARG_FILENAME, &(call).target.data, "The data folder; by default $WEIR_DATA", "DIR"}
// clang-format on

/* As options_parse_list. */
bool call_parse(Call *call, const Usage *usage, int argc, char **argv, guint least, guint most);
/* Settles `target.data`, or reports the misuse. */
bool call_needs_folder(Call *call);
bool call_connect(Call *call, GError **error);
void call_clear(Call *call);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Call, call_clear)

/* Connects and acts, reports a failure, and returns the exit status. */
int call_run(Call *call, bool (*act)(const Call *call, GError **error));

/* The route of one of the pipeline's tables, for g_free. */
char *call_table_route(const Call *call, const char *table);

/* The pipeline's update with this id, or with NULL its latest. *update is NULL if it has had none. */
bool call_find_update(const Call *call, const char *id, cJSON **update, GError **error);
