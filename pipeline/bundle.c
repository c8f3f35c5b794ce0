#include "pipeline/bundle.h"

#include "pipeline/dataset_check.h"
#include "pipeline/fingerprint.h"
#include "pipeline/spec/mapping.h"
#include "pipeline/spec/read.h"
#include "pipeline/spec/schema.h"
#include "pipeline/spec/statement.h"
#include "pipeline/spec/template.h"

enum { MAX_SETTINGS = 1000 };

typedef struct {
    Problems problems;
    bool is_mapping;
    const char *text; /* NULL if it cannot be read */
    guint8 digest[32];
    GPtrArray *documents, *stencils; /* of JSON and YAML */
} File;

/* A SQL file, or one copy of one spec. */
typedef struct {
    const File *file;
    const Stencil *stencil;
    Problems problems;
    Value *spec; /* NULL if it did not reach the current version */
    GPtrArray *statements, *unparsed;
    bool may_define_anything;
} Unit;

struct Bundle {
    Arena *arena;
    Crew *crew;
    const Access *access;
    GPtrArray *files, *units;
    const Settings *settings;
    Mappings *mappings;
    bool lacks_mappings; /* some are unfit, and it may be those that a spec needs */
    const cJSON *schema;
};

static void load_file(void *context, guint number, Arena *arena)
{
    const Bundle *bundle = context;
    File *file = bundle->files->pdata[number];
    g_autoptr(GError) error = NULL;
    file->problems.arena = arena;
    file->text = source_files_read(arena, bundle->access, file->problems.path, &error);
    if (!file->text)
        problems_add(&file->problems, error->message);
    g_autoptr(GChecksum) digest = g_checksum_new(G_CHECKSUM_SHA256);
    fingerprint_add(digest, file->problems.path);
    fingerprint_add(digest, file->text ?: "");
    fingerprint_add(digest, file->text ? "" : error->message);
    g_checksum_get_digest(digest, file->digest, &(gsize){sizeof file->digest});
}

static void add_files(Bundle *bundle, const GPtrArray *paths, bool are_mappings)
{
    FOR_EACH (char, path, paths) {
        File *file = ARENA_NEW(bundle->arena, File);
        *file = (File){{.path = path}, are_mappings};
        g_ptr_array_add(bundle->files, file);
    }
}

Bundle *bundle_load(Arena *arena, Crew *crew, const Access *access, const SourceFiles *files)
{
    Bundle *bundle = ARENA_NEW(arena, Bundle);
    *bundle = (Bundle){arena, crew, access, arena_list(arena), arena_list(arena)};
    add_files(bundle, files->mappings, true);
    add_files(bundle, files->definitions, false);
    crew_run(crew, bundle->files->len, load_file, bundle);
    return bundle;
}

void bundle_digest(const Bundle *bundle, GChecksum *digest)
{
    FOR_EACH (File, file, bundle->files)
        g_checksum_update(digest, file->digest, sizeof file->digest);
}

static void read_file(void *context, guint number, Arena *arena)
{
    File *file = ((Bundle *)context)->files->pdata[number];
    file->problems.arena = arena;
    if (file->text && read_knows(file->problems.path))
        file->documents = read_documents(file->text, &file->problems);
    if (file->documents && !file->is_mapping)
        file->stencils = template_stencils(file->documents, &file->problems);
}

static void add_unit(Bundle *bundle, const File *file, const Stencil *stencil)
{
    Unit *unit = ARENA_NEW(bundle->arena, Unit);
    *unit = (Unit){file, stencil, {.path = file->problems.path}};
    g_ptr_array_add(bundle->units, unit);
}

void bundle_read(Bundle *bundle)
{
    crew_run(bundle->crew, bundle->files->len, read_file, bundle);
    FOR_EACH (File, file, bundle->files) {
        if (file->text && !read_knows(file->problems.path))
            add_unit(bundle, file, NULL);
        FOR_EACH (Stencil, stencil, file->stencils)
            add_unit(bundle, file, stencil);
    }
}

static void add_mappings(Bundle *bundle, File *file, const cJSON *schema)
{
    Problems *problems = &file->problems;
    problems->arena = bundle->arena;
    FOR_EACH (Value, document, file->documents) {
        if (!schema_check(schema, document, problems))
            continue;
        Value *filled = template_fill(&(Stencil){document, NULL, MAX_VALUE_BYTES},
                                      bundle->settings->parameters, problems);
        if (filled && !filled->flawed && schema_check(schema, filled, problems))
            (void)mappings_add(bundle->mappings, filled, problems);
    }
    bundle->lacks_mappings |= problems->count > 0;
}

static Unit *take_unit(const Bundle *bundle, guint number, Arena *arena)
{
    Unit *unit = bundle->units->pdata[number];
    unit->problems.arena = arena;
    return unit;
}

static void map_unit(void *context, guint number, Arena *arena)
{
    const Bundle *bundle = context;
    Unit *unit = take_unit(bundle, number, arena);
    Value *spec =
        unit->stencil ? template_fill(unit->stencil, bundle->settings->parameters, &unit->problems) : NULL;
    const char *version = value_text(spec, "version");
    bool must_wait =
        version && !g_str_equal(version, SPEC_VERSION) && (spec->flawed || bundle->lacks_mappings);
    if (spec && !must_wait && mappings_apply(bundle->mappings, spec, &unit->problems))
        unit->spec = spec;
}

void bundle_map_versions(Bundle *bundle, const Settings *settings)
{
    bundle->settings = settings;
    bundle->mappings = mappings_new(bundle->arena);
    const cJSON *schema = schema_load(bundle->arena, SCHEMA_VERSION_MAPPING);
    FOR_EACH (File, file, bundle->files)
        if (file->is_mapping)
            add_mappings(bundle, file, schema);
    crew_run(bundle->crew, bundle->units->len, map_unit, bundle);
}

void bundle_describe(const Bundle *bundle, cJSON *specs)
{
    FOR_EACH (Unit, unit, bundle->units) {
        if (!unit->spec)
            continue;
        cJSON *entry = json_append_object(specs);
        json_add_string(entry, "path", unit->problems.path);
        json_add_string(entry, "copy", unit->problems.copy);
        cJSON_AddItemToObject(entry, "spec", value_to_json(unit->spec));
    }
}

static void validate_unit(void *context, guint number, Arena *arena)
{
    const Bundle *bundle = context;
    Unit *unit = take_unit(bundle, number, arena);
    Value *spec = unit->spec;
    if (spec && schema_check(bundle->schema, spec, &unit->problems) && !spec->flawed &&
        !value_first(value_get(spec, "datasets")) && !value_first(value_get(spec, "flows")))
        complain(&unit->problems, spec, "this spec declares no datasets and no flows");
}

void bundle_validate(Bundle *bundle)
{
    bundle->schema = schema_load(bundle->arena, SCHEMA_DATAFLOW);
    crew_run(bundle->crew, bundle->units->len, validate_unit, bundle);
}

static void parse_sql(Tree *tree, Unit *unit, const cJSON *parameters)
{
    g_autoptr(GError) error = NULL;
    const Source *source =
        source_new(tree->arena, unit->problems.path, 1, unit->file->text, parameters, &error);
    unit->statements = source ? parse_statements(tree, source, &error) : NULL;
    const GPtrArray *settings = unit->statements ? source_settings(source) : NULL;
    FOR_EACH (SetStatement, setting, settings)
        if (unit->statements && !dataset_check_setting(setting, &error))
            unit->statements = NULL;
    if (unit->statements)
        return;
    problems_add(&unit->problems, error->message);
    unit->unparsed = arena_list_of(tree->arena, source ? source_text(source) : unit->file->text, NULL);
}

static void note_unmade(Arena *arena, Unit *unit, const Value *name)
{
    if (!name || name->flawed || name->kind != VALUE_TEXT) {
        unit->may_define_anything = true;
        return;
    }
    unit->unparsed = unit->unparsed ?: arena_list(arena);
    g_ptr_array_add(unit->unparsed, (char *)name->text);
}

static bool is_setting(const char *key)
{
    return g_str_has_prefix(key, "pipelines.") || g_str_has_prefix(key, "spark.") ||
           g_str_has_prefix(key, "weir.");
}

/* A spec's sound settings, as SetStatements. */
static GPtrArray *create_settings(Arena *arena, Unit *unit)
{
    GPtrArray *settings = arena_list(arena);
    Value *map = value_get(unit->spec, "settings");
    if (!map || map->kind != VALUE_MAP)
        return settings;
    if (map->count > MAX_SETTINGS) {
        complain(&unit->problems, map, "a spec may have at most %d settings", MAX_SETTINGS);
        return settings;
    }
    FOR_VALUES (member, map) {
        if (member->flawed)
            continue;
        SetStatement *setting = ARENA_NEW(arena, SetStatement);
        *setting = (SetStatement){member->key, member->text};
        g_autoptr(GError) error = NULL;
        if (!is_setting(member->key))
            complain(&unit->problems, member,
                     "a setting starts with pipelines., spark. or weir.; parameters go in the configuration "
                     "or in for_each");
        else if (!dataset_check_setting(setting, &error))
            complain(&unit->problems, member, "%s", error->message);
        else
            g_ptr_array_add(settings, setting);
    }
    return settings;
}

/* An item that is sound is made even if others are not, so that its errors are reported too. */
static void create_items(Tree *tree, Unit *unit, const cJSON *parameters)
{
    unit->statements = arena_list(tree->arena);
    GPtrArray *settings = create_settings(tree->arena, unit);
    FOR_VALUES (member, unit->spec) {
        bool is_flows = g_str_equal(member->key, "flows");
        bool is_items = (is_flows || g_str_equal(member->key, "datasets")) && member->kind == VALUE_LIST;
        unit->may_define_anything |= member->flawed && !is_items;
        FOR_VALUES (item, is_items ? member : NULL) {
            Statement *statement =
                item->flawed ? NULL : spec_statement(tree, item, parameters, &unit->problems);
            if (!statement) {
                note_unmade(tree->arena, unit, value_get(item, is_flows ? "target" : "name"));
                continue;
            }
            statement->settings = settings;
            g_ptr_array_add(unit->statements, statement);
        }
    }
}

static bool is_flawed(const Value *value)
{
    return value && value->flawed;
}

static void create_unit(void *context, guint number, Arena *arena)
{
    const Bundle *bundle = context;
    Unit *unit = take_unit(bundle, number, arena);
    Tree *tree = tree_new(arena);
    if (!unit->stencil)
        parse_sql(tree, unit, bundle->settings->parameters);
    else if (!unit->spec || is_flawed(value_get(unit->spec, "catalog")) ||
             is_flawed(value_get(unit->spec, "schema")))
        unit->may_define_anything = true;
    else
        create_items(tree, unit, bundle->settings->parameters);
}

void bundle_create(Bundle *bundle, bool on_one_thread)
{
    (on_one_thread ? crew_run_alone : crew_run)(bundle->crew, bundle->units->len, create_unit, bundle);
}

static void add_yield(const Bundle *bundle, GPtrArray *yields, Yield yield)
{
    g_ptr_array_add(yields, memcpy(ARENA_NEW(bundle->arena, Yield), &yield, sizeof yield));
}

GPtrArray *bundle_yields(const Bundle *bundle)
{
    GPtrArray *yields = arena_list(bundle->arena);
    guint next = 0;
    FOR_EACH (File, file, bundle->files) {
        if (file->problems.count)
            add_yield(bundle, yields, (Yield){file->problems.messages, .may_define_anything = true});
        for (const Unit *unit; next < bundle->units->len && (unit = bundle->units->pdata[next])->file == file;
             next++)
            add_yield(bundle, yields,
                      (Yield){unit->problems.messages, unit->statements, unit->unparsed,
                              unit->may_define_anything});
    }
    return yields;
}
