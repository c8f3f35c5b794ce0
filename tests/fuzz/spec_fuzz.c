/* A libFuzzer target for a spec's way from JSON or YAML to statements. A document with the key "steps" is a
 * version mapping for those after it. scripts/fuzz builds and runs it. */
#include "pipeline/spec/mapping.h"
#include "pipeline/spec/read.h"
#include "pipeline/spec/schema.h"
#include "pipeline/spec/statement.h"
#include "pipeline/spec/template.h"
#include "sql/build.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static Arena *lasting;
static const cJSON *spec_schema, *mapping_schema, *parameters;

static void start(void)
{
    g_log_set_always_fatal(G_LOG_LEVEL_CRITICAL | G_LOG_LEVEL_WARNING);
    lasting = arena_new();
    spec_schema = schema_load(lasting, SCHEMA_DATAFLOW);
    mapping_schema = schema_load(lasting, SCHEMA_VERSION_MAPPING);
    parameters =
        cJSON_Parse("{\"landing\": \"/in\", \"input\": \"in\", \"lines\": \"1,\\n'é'`\", \"empty\": \"\"}");
}

/* No value may add a clause that the spec does not declare. */
static void check_statement(const Statement *statement, const Value *item)
{
    const Value *columns = value_get(item, "columns"), *expectations = value_get(item, "expectations");
    const Value *properties = value_get(item, "properties");
    g_assert(statement->columns->len == (columns ? columns->count : 0));
    g_assert(statement->expectations->len == (expectations ? expectations->count : 0));
    g_assert(statement->properties->len == (properties ? properties->count : 0));
    g_assert(g_strcmp0(statement->comment, value_text(item, "comment")) == 0);
    g_assert(!statement->changes == !value_get(item, "changes"));
    g_assert(statement->once == value_is_true(value_get(item, "once")));
}

static void try_items(const Value *items, Problems *problems)
{
    FOR_VALUES (item, items) {
        guint earlier = problems->count;
        const Statement *statement = spec_statement(tree_new(problems->arena), item, parameters, problems);
        g_assert(!statement == (problems->count > earlier));
        if (statement)
            check_statement(statement, item);
    }
}

static void try_stencil(const Stencil *stencil, Mappings *mappings, Problems *problems)
{
    Value *spec = template_fill(stencil, parameters, problems);
    if (!spec || spec->flawed)
        return;
    if (value_get(spec, "steps")) {
        if (schema_check(mapping_schema, spec, problems))
            (void)mappings_add(mappings, spec, problems);
    } else if (mappings_apply(mappings, spec, problems) && schema_check(spec_schema, spec, problems)) {
        cJSON_Delete(value_to_json(spec));
        try_items(value_get(spec, "datasets"), problems);
        try_items(value_get(spec, "flows"), problems);
    }
}

static void try_file(const char *path, const char *text)
{
    g_autoptr(Arena) arena = arena_new();
    Problems problems = {arena, path};
    const GPtrArray *documents = read_documents(text, &problems);
    g_assert(!documents == (problems.count > 0));
    const GPtrArray *stencils = template_stencils(documents, &problems);
    Mappings *mappings = mappings_new(arena);
    FOR_EACH (Stencil, stencil, stencils)
        try_stencil(stencil, mappings, &problems);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    if (!lasting)
        start();
    g_autofree char *text = g_strndup((const char *)data, size);
    try_file("fuzz.json", text);
    try_file("fuzz.yaml", text);
    return 0;
}
