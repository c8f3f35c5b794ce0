#include "cli/spec.h"

#include "base/error.h"
#include "pipeline/source_files.h"
#include "pipeline/spec/read.h"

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

static bool has_folder(const char *folder, const char *part)
{
    g_autofree char *path = g_build_filename(folder, part, NULL);
    return g_file_test(path, G_FILE_TEST_IS_DIR);
}

static bool has_global_configuration(const char *folder)
{
    static const char *const names[] = {"global.json", "global.yaml", "global.yml"};
    bool found = false;
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        g_autofree char *path = g_build_filename(folder, BUNDLE_CONFIG, names[i], NULL);
        found |= g_file_test(path, G_FILE_TEST_EXISTS);
    }
    return found;
}

/* The root of the bundle that `source` is only a part of, or NULL. A part keeps the bundle's configuration.
 */
static char *enclosing_bundle(const char *source)
{
    if (has_folder(source, BUNDLE_SPECS) || has_global_configuration(source))
        return NULL;
    g_autofree char *folder = g_strdup(source);
    for (char *slash; (slash = strrchr(folder, '/')) && slash > folder;) {
        *slash = '\0';
        if (g_str_equal(slash + 1, BUNDLE_SPECS) || has_global_configuration(folder))
            return g_steal_pointer(&folder);
    }
    return NULL;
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
    g_autofree char *bundle = enclosing_bundle(source);
    bool is_folder = g_file_test(source, G_FILE_TEST_IS_DIR);
    json_add_string(spec, "root_path", bundle ?: is_folder ? source : NULL);
    if (bundle || !is_folder) {
        cJSON *library = json_append_object(cJSON_AddArrayToObject(spec, "libraries"));
        cJSON_AddStringToObject(cJSON_AddObjectToObject(library, "file"), "path", source);
    }
    if (!is_folder && (g_str_has_suffix(name, ".sql") || read_knows(name)))
        *strrchr(name, '.') = '\0';
    cJSON_AddStringToObject(spec, "name", name);
    return g_steal_pointer(&spec);
}

const char *spec_source(const cJSON *spec)
{
    const cJSON *library = cJSON_GetArrayItem(json_get(spec, "libraries"), 0);
    return json_string(json_get(library, "file"), "path") ?: json_string(spec, "root_path");
}

bool spec_same_source(const cJSON *one, const cJSON *other)
{
    return spec_source(one) && spec_source(other) && same_place(spec_source(one), spec_source(other)) &&
           cJSON_GetArraySize(json_get(one, "libraries")) == cJSON_GetArraySize(json_get(other, "libraries"));
}
