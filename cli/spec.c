#include "cli/spec.h"

#include "base/error.h"

static bool add_configuration(cJSON *spec, char **settings, GError **error)
{
    cJSON *configuration = cJSON_AddObjectToObject(spec, "configuration");
    for (char **setting = settings; setting && *setting; setting++) {
        const char *equals = strchr(*setting, '=');
        if (!equals || equals == *setting) {
            g_set_error(error, G_OPTION_ERROR, G_OPTION_ERROR_BAD_VALUE, "--set takes KEY=VALUE, not '%s'",
                        *setting);
            return false;
        }
        g_autofree char *key = g_strndup(*setting, equals - *setting);
        cJSON_DeleteItemFromObjectCaseSensitive(configuration, key);
        cJSON_AddStringToObject(configuration, key, equals + 1);
    }
    return true;
}

static bool same_place(const char *one, const char *other)
{
    g_autofree char *real_one = realpath(one, NULL), *real_other = realpath(other, NULL);
    return real_one && g_strcmp0(real_one, real_other) == 0;
}

/* Keeps links, so that a link to the current release names one pipeline, unless ".." leads through one. */
static char *absolute_path(const char *path, GError **error)
{
    g_autofree char *real = realpath(path, NULL);
    if (!real) {
        fail_errno(error, "cannot read %s", path);
        return NULL;
    }
    g_autofree char *written = g_canonicalize_filename(path, NULL);
    return g_strdup(same_place(written, real) ? written : real);
}

cJSON *spec_for_path(const char *path, char **settings, GError **error)
{
    g_autoptr(cJSON) spec = cJSON_CreateObject();
    if (!add_configuration(spec, settings, error))
        return NULL;
    g_autofree char *source = absolute_path(path, error);
    if (!source)
        return NULL;
    g_autofree char *name = g_path_get_basename(source);
    if (g_file_test(source, G_FILE_TEST_IS_DIR)) {
        cJSON_AddStringToObject(spec, "root_path", source);
    } else {
        cJSON *library = json_append_object(cJSON_AddArrayToObject(spec, "libraries"));
        cJSON_AddStringToObject(cJSON_AddObjectToObject(library, "file"), "path", source);
        if (g_str_has_suffix(name, ".sql"))
            name[strlen(name) - strlen(".sql")] = '\0';
    }
    cJSON_AddStringToObject(spec, "name", name);
    return g_steal_pointer(&spec);
}

const char *spec_source(const cJSON *spec)
{
    const cJSON *library = cJSON_GetArrayItem(json_get(spec, "libraries"), 0);
    return json_string(spec, "root_path") ?: json_string(json_get(library, "file"), "path");
}

bool spec_same_source(const cJSON *one, const cJSON *other)
{
    return spec_source(one) && spec_source(other) && same_place(spec_source(one), spec_source(other)) &&
           cJSON_GetArraySize(json_get(one, "libraries")) == cJSON_GetArraySize(json_get(other, "libraries"));
}
