#include "cli/deployment.h"

#include "base/error.h"
#include "cli/spec.h"
#include "cli/terminal.h"

static cJSON *merge_specs(const cJSON *existing, const Deployment *deployment)
{
    cJSON *spec = cJSON_Duplicate(existing, true);
    const char *const dropped[] = {"root_path", "libraries", deployment->also_drop, NULL};
    for (const char *const *key = dropped; *key; key++)
        cJSON_DeleteItemFromObjectCaseSensitive(spec, *key);
    const cJSON *member;
    cJSON_ArrayForEach (member, deployment->spec) {
        /* The pipeline may have been named by its id. */
        if (g_str_equal(member->string, "name"))
            continue;
        cJSON_DeleteItemFromObjectCaseSensitive(spec, member->string);
        json_add_copy(spec, member->string, member);
    }
    return spec;
}

static bool check_same_source(const cJSON *existing, const cJSON *wanted, GError **error)
{
    const char *name = json_string(wanted, "name");
    return spec_same_source(existing, wanted) ||
           fail(error, WEIR_ERROR_CONFLICT,
                "the pipeline '%s' is read from %s, not from %s.\n"
                "Give this one another name with --name, or pass --name '%s' to move that pipeline here.",
                name, spec_source(existing) ?: "other files", spec_source(wanted), name);
}

static bool validate(Client *client, const cJSON *spec, bool *has_new_files, GError **error)
{
    g_autoptr(cJSON) verdict = client_call(client, "POST", spec, error, PIPELINES_ROUTE "/validate");
    *has_new_files = json_bool(verdict, "changed");
    const cJSON *message;
    cJSON_ArrayForEach (message, json_get(json_get(verdict, "build"), "warnings"))
        terminal_print(stderr, "warning: %s\n", cJSON_GetStringValue(message));
    cJSON_ArrayForEach (message, json_get(verdict, "errors"))
        terminal_print(stderr, "%s\n", cJSON_GetStringValue(message));
    return verdict && (json_bool(verdict, "valid") ||
                       fail(error, WEIR_ERROR_INVALID, "'%s' is not valid, so nothing was deployed",
                            json_string(spec, "name")));
}

static char *create(Client *client, const Deployment *deployment, GError **error)
{
    if (deployment->validates && !validate(client, deployment->spec, &(bool){false}, error))
        return NULL;
    g_autoptr(cJSON) created = client_call(client, "POST", deployment->spec, error, PIPELINES_ROUTE);
    return g_strdup(json_string(created, "pipeline_id"));
}

static char *edit(Client *client, const cJSON *pipeline, const Deployment *deployment, Placement *placement,
                  GError **error)
{
    const cJSON *existing = json_get(pipeline, "spec");
    const char *id = json_string(pipeline, "pipeline_id");
    g_autoptr(cJSON) spec = merge_specs(existing, deployment);
    bool is_same = cJSON_Compare(spec, existing, true), has_new_files = false;
    if (!(deployment->may_move || check_same_source(existing, deployment->spec, error)) ||
        (deployment->validates && !validate(client, is_same ? existing : spec, &has_new_files, error)))
        return NULL;
    /* A continuous update reads the files again only when an edit starts it anew. */
    *placement =
        is_same && !(has_new_files && json_bool(spec, "continuous")) ? PLACEMENT_UNCHANGED : PLACEMENT_EDITED;
    g_autofree char *route = g_strconcat(PIPELINES_ROUTE "/", id, NULL);
    return *placement == PLACEMENT_UNCHANGED || client_send(client, "PUT", spec, error, route) ? g_strdup(id)
                                                                                               : NULL;
}

static char *try_to_apply(Client *client, const Deployment *deployment, Placement *placement, GError **error)
{
    g_autofree char *name = g_uri_escape_string(json_string(deployment->spec, "name"), NULL, false);
    g_autoptr(cJSON) pipeline = client_call(client, "GET", NULL, error, PIPELINES_ROUTE "/%s", name);
    if (pipeline)
        return edit(client, pipeline, deployment, placement, error);
    if (error_code(*error) != WEIR_ERROR_NOT_FOUND)
        return NULL;
    g_clear_error(error);
    *placement = PLACEMENT_CREATED;
    return create(client, deployment, error);
}

char *deployment_apply(Client *client, const Deployment *deployment, Placement *placement, GError **error)
{
    g_autoptr(GError) refusal = NULL;
    char *id = try_to_apply(client, deployment, placement, &refusal);
    /* Another command may just have created it. */
    if (!id && error_code(refusal) == WEIR_ERROR_CONFLICT) {
        g_clear_error(&refusal);
        id = try_to_apply(client, deployment, placement, &refusal);
    }
    if (!id)
        g_propagate_error(error, g_steal_pointer(&refusal));
    return id;
}
