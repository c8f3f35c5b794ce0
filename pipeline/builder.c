#include "pipeline/builder.h"

#include "base/machine.h"
#include "pipeline/build_report.h"
#include "pipeline/bundle.h"
#include "pipeline/fingerprint.h"
#include "pipeline/initialise.h"
#include "pipeline/outside.h"

typedef struct {
    Arena *arena;
    const cJSON *spec;
    const BuildHooks *hooks;
    cJSON *reply, *report, *errors;
    Stopwatch stopwatch;
    const Global *global;
    Crew *crew;
    Bundle *bundle;
    bool lacks_sources;
} Build;

static void start_crew(Build *build)
{
    int cores = machine_measure().cores, usual = build_default_workers(cores);
    build->crew = crew_new(build->global->max_workers ?: usual);
    arena_own(build->arena, build->crew, (GDestroyNotify)crew_free);
    json_add_int(build->report, "logical_cores", cores);
    json_add_int(build->report, "default_max_workers", usual);
    json_add_int(build->report, "max_workers", crew_size(build->crew));
}

static void load_files(Build *build)
{
    cJSON *warnings = cJSON_AddArrayToObject(build->report, "warnings");
    const Access *access = build->hooks->surroundings.access;
    SourceFiles files = source_files_find(build->arena, build->spec, access, build->errors, warnings);
    build->lacks_sources = build->errors->child != NULL;
    build->global = global_read(build->arena, access, files.global, build->hooks->check_property,
                                build->errors, warnings);
    start_crew(build);
    build->bundle = bundle_load(build->arena, build->crew, access, &files);
}

/* The first line of a stamp. The warnings count so that a new one is reported. */
static const char *digest_sources(const Build *build)
{
    g_autoptr(GChecksum) digest = g_checksum_new(G_CHECKSUM_SHA256);
    g_autofree char *spec = json_print(build->spec),
                    *warnings = json_print(json_get(build->report, "warnings"));
    fingerprint_add(digest, spec);
    fingerprint_add(digest, warnings);
    fingerprint_add(digest, build->global->text);
    bundle_digest(build->bundle, digest);
    return arena_printf(build->arena, WEIR_VERSION " %s\n", g_checksum_get_string(digest));
}

static bool is_unchanged(const Build *build, const char *digest)
{
    const char *last = build->hooks->last_stamp;
    return last && !build->errors->child && g_str_has_prefix(last, digest) &&
           outside_answers_hold(&build->hooks->surroundings, last + strlen(digest));
}

static void make_statements(Build *build, const Settings *settings)
{
    bundle_map_versions(build->bundle, settings);
    if (build->hooks->print_specs)
        bundle_describe(build->bundle, cJSON_AddArrayToObject(build->reply, "specs"));
    stopwatch_end_stage(&build->stopwatch, "map_versions");
    bundle_validate(build->bundle);
    stopwatch_end_stage(&build->stopwatch, "validate");
    bundle_create(build->bundle, build->global->no_threading);
    stopwatch_end_stage(&build->stopwatch, "create");
}

static cJSON *make_graph(Build *build, const Settings *settings, const char *digest)
{
    Outside *outside = outside_new(build->arena, &build->hooks->surroundings);
    BuildHooks hooks = *build->hooks;
    hooks.surroundings = outside_surroundings(outside);
    g_autoptr(cJSON) graph = initialise_graph(build->crew, bundle_yields(build->bundle), build->lacks_sources,
                                              settings, &hooks, build->errors);
    if (!build->errors->child && !json_get(graph, "flows")->child && !json_get(graph, "views")->child)
        cJSON_AddItemToArray(
            build->errors,
            cJSON_CreateString("the pipeline defines no streaming table or materialized view"));
    if (build->errors->child)
        return NULL;
    g_autoptr(GString) stamp = g_string_new(digest);
    outside_print_answers(outside, stamp);
    json_add_string(build->reply, "stamp", stamp->str);
    return g_steal_pointer(&graph);
}

cJSON *builder_build(const cJSON *spec, const BuildHooks *hooks, cJSON *reply, cJSON *errors)
{
    g_autoptr(Arena) arena = arena_new();
    cJSON *report = cJSON_AddObjectToObject(reply, "build");
    Build build = {arena, spec, hooks, reply, report, errors, stopwatch_start(report)};
    load_files(&build);
    const char *digest = digest_sources(&build);
    bool unchanged = is_unchanged(&build, digest);
    const Settings *settings = unchanged ? NULL : settings_of_spec(arena, spec, errors);
    if (settings)
        bundle_read(build.bundle);
    stopwatch_end_stage(&build.stopwatch, "read");
    if (unchanged) {
        cJSON_AddTrueToObject(reply, "unchanged");
        cJSON_AddTrueToObject(report, "unchanged");
        cJSON_DeleteItemFromObjectCaseSensitive(report, "warnings");
    }
    if (!settings)
        return NULL;

    settings = global_apply(arena, build.global, settings);
    make_statements(&build, settings);
    cJSON *graph = make_graph(&build, settings, digest);
    /* Freeing the statements is part of the last stage's cost. */
    arena_free(g_steal_pointer(&arena));
    stopwatch_end_stage(&build.stopwatch, "initialise");
    return graph;
}
