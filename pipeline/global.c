#include "pipeline/global.h"

#include "pipeline/source_files.h"
#include "pipeline/spec/read.h"
#include "pipeline/spec/schema.h"
#include "sql/parse.h"
#include "sql/session.h"

#define PROPERTIES_KEY "mandatory_table_properties"

typedef struct {
    PropertyCheck *check;
    Problems errors, warnings;
} Reader;

static bool check_property(Reader *reader, Value *property, const char *text, GError **error)
{
    bool has_effect = true;
    if (reader->check && !reader->check(property->key, text, &has_effect, error))
        return false;
    if (!has_effect)
        complain(
            &reader->warnings, property,
            "this has no effect, as Weir does not write the Delta feature that it asks for: it is kept in "
            "the catalog and left out of the Delta log");
    return true;
}

static bool check_spark_key(Reader *reader G_GNUC_UNUSED, Value *setting, const char *text, GError **error)
{
    return session_check_setting(setting->key, text, error);
}

static const cJSON *read_strings(Reader *reader, const Value *map,
                                 bool (*check)(Reader *reader, Value *member, const char *text,
                                               GError **error))
{
    if (!value_first(map) || map->kind != VALUE_MAP)
        return NULL;
    cJSON *strings = arena_own(reader->errors.arena, cJSON_CreateObject(), (GDestroyNotify)cJSON_Delete);
    FOR_VALUES (member, map) {
        if (member->flawed)
            continue;
        const char *text = member->kind != VALUE_BOOLEAN ? member->text
                           : value_is_true(member)       ? "true"
                                                         : "false";
        g_autoptr(GError) error = NULL;
        if (check(reader, member, text, &error))
            json_add_string(strings, member->key, text);
        else
            complain(&reader->errors, member, "%s", error->message);
    }
    return strings;
}

static void read_settings(Reader *reader, Value *document, Global *global)
{
    (void)schema_check(schema_load(reader->errors.arena, SCHEMA_GLOBAL), document, &reader->errors);
    const Value *workers = value_get(document, "override_max_workers");
    global->max_workers = workers && !workers->flawed ? (int)g_ascii_strtod(workers->text, NULL) : 0;
    global->no_threading = value_is_true(value_get(document, "pipeline_builder_disable_threading"));
    global->table_properties = read_strings(reader, value_get(document, PROPERTIES_KEY), check_property);
    global->spark_config = read_strings(reader, value_get(document, "spark_config"), check_spark_key);
}

static void append_messages(const Problems *problems, cJSON *array)
{
    FOR_EACH (char, message, problems->messages)
        cJSON_AddItemToArray(array, cJSON_CreateString(message));
}

const Global *global_read(Arena *arena, const Access *access, const char *path, PropertyCheck *check,
                          cJSON *errors, cJSON *warnings)
{
    Global *global = ARENA_NEW(arena, Global);
    Reader reader = {check, {arena, path}, {arena, path}};
    g_autoptr(GError) error = NULL;
    const char *text = path ? source_files_read(arena, access, path, &error) : NULL;
    if (error)
        problems_add(&reader.errors, error->message);
    global->text = text ?: "";
    Value *document = text ? read_document(text, &reader.errors) : NULL;
    if (document)
        read_settings(&reader, document, global);
    append_messages(&reader.errors, errors);
    append_messages(&reader.warnings, warnings);
    return global;
}

const Settings *global_apply(Arena *arena, const Global *global, const Settings *settings)
{
    cJSON *configuration = cJSON_Duplicate(settings->configuration, true);
    arena_own(arena, configuration, (GDestroyNotify)cJSON_Delete);
    json_add_copy(configuration, PROPERTIES_KEY, global->table_properties);
    cJSON *spark_config =
        global->spark_config ? cJSON_AddObjectToObject(configuration, "spark_config") : NULL;
    const cJSON *entry = NULL;
    cJSON_ArrayForEach (entry, global->spark_config)
        if (!json_get(settings->parameters, entry->string))
            json_add_copy(spark_config, entry->string, entry);
    json_add_copy(configuration, TIME_ZONE_KEY, json_get(spark_config, TIME_ZONE_KEY));

    Settings *applied = ARENA_NEW(arena, Settings);
    *applied = *settings;
    applied->configuration = configuration;
    return applied;
}

GPtrArray *global_table_properties(Arena *arena, const cJSON *configuration, const GPtrArray *own)
{
    const cJSON *mandatory = json_get(configuration, PROPERTIES_KEY), *entry = NULL;
    GPtrArray *properties = arena_list(arena);
    /* Weir reads a property's key in any letter case. */
    FOR_EACH (Property, property, own)
        if (!cJSON_GetObjectItem(mandatory, property->key))
            g_ptr_array_add(properties, property);
    cJSON_ArrayForEach (entry, mandatory) {
        Property *property = ARENA_NEW(arena, Property);
        *property = (Property){entry->string, entry->valuestring};
        g_ptr_array_add(properties, property);
    }
    return properties;
}
