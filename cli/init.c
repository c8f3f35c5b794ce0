#include "base/error.h"
#include "base/fs.h"
#include "cli/commands.h"
#include "cli/options.h"
#include "cli/terminal.h"
#include "pipeline/source_files.h"
#include "pipeline/spec/schema.h"

#define SCHEMAS "schemas"

static const char *const starter_files[][2] = {
    {BUNDLE_SPECS "/orders.yaml", "# yaml-language-server: $schema=../" SCHEMAS "/dataflow.schema.json\n"
                                  "version: 1\n"
                                  "datasets:\n"
                                  "  - name: orders\n"
                                  "    type: streaming_table\n"
                                  "    comment: Each order, read once from the files that land\n"
                                  "    source:\n"
                                  "      files: ../landing/orders\n"
                                  "      options:\n"
                                  "        format: json\n"
                                  "        schema: id BIGINT, customer STRING, country STRING, cents BIGINT\n"
                                  "    expectations:\n"
                                  "      - name: positive_amount\n"
                                  "        condition: cents > 0\n"
                                  "        on_violation: drop_row\n"},
    {BUNDLE_SPECS "/totals.yaml", "# yaml-language-server: $schema=../" SCHEMAS "/dataflow.schema.json\n"
                                  "# A template: one copy of the spec for each entry of for_each.\n"
                                  "version: 1\n"
                                  "for_each:\n"
                                  "  - column: customer\n"
                                  "  - column: country\n"
                                  "datasets:\n"
                                  "  - name: totals_by_${each.column}\n"
                                  "    type: materialized_view\n"
                                  "    query: |\n"
                                  "      SELECT ${each.column}, count(*) AS orders, sum(cents) AS cents\n"
                                  "      FROM orders\n"
                                  "      GROUP BY ${each.column}\n"},
    {"regulars.sql", "-- SQL files and specs form one graph.\n"
                     "CREATE OR REFRESH MATERIALIZED VIEW regulars AS\n"
                     "SELECT customer, cents FROM totals_by_customer WHERE orders > 1;\n"},
    {BUNDLE_CONFIG "/global.yaml", "# yaml-language-server: $schema=../../../" SCHEMAS "/global.schema.json\n"
                                   "mandatory_table_properties:\n"
                                   "  delta.logRetentionDuration: interval 30 days\n"},
    {"landing/orders/first.json",
     "{\"id\": 1, \"customer\": \"ada\", \"country\": \"UK\", \"cents\": 1200}\n"
     "{\"id\": 2, \"customer\": \"ada\", \"country\": \"UK\", \"cents\": 800}\n"
     "{\"id\": 3, \"customer\": \"nils\", \"country\": \"NO\", \"cents\": 450}\n"
     "{\"id\": 4, \"customer\": \"nils\", \"country\": \"NO\", \"cents\": -1}\n"},
};

static bool write_file(const char *folder, const char *name, const char *text, GError **error)
{
    g_autofree char *path = g_build_filename(folder, name, NULL);
    g_autofree char *parent = g_path_get_dirname(path);
    return fs_make_folder(parent, error) && g_file_set_contents(path, text, -1, error);
}

/* Hidden entries, such as .git, are in nobody's way. */
static bool check_empty(const char *folder, GError **error)
{
    g_autoptr(GDir) entries = g_dir_open(folder, 0, error);
    for (const char *name; entries && (name = g_dir_read_name(entries));)
        if (*name != '.')
            return fail(error, WEIR_ERROR_CONFLICT, "%s holds %s already: name a new or empty folder", folder,
                        name);
    return entries != NULL;
}

static bool write_bundle(const char *folder, GError **error)
{
    if (!fs_make_folder(folder, error) || !check_empty(folder, error))
        return false;
    for (size_t i = 0; i < G_N_ELEMENTS(starter_files); i++)
        if (!write_file(folder, starter_files[i][0], starter_files[i][1], error))
            return false;
    g_autofree char *schemas = g_build_filename(folder, SCHEMAS, NULL);
    for (SchemaKind kind = 0; kind < SCHEMA_COUNT; kind++)
        if (!write_file(schemas, schema_file_name(kind), schema_text(kind), error))
            return false;
    return true;
}

int command_init(int argc, char **argv)
{
    g_autofree char *folder = NULL;
    const Usage usage = {"DIR", "Write a small working bundle into a new or empty folder.", "weir init shop",
                         (const GOptionEntry[]){{0}}};
    if (!options_parse(&usage, argc, argv, &folder))
        return EXIT_MISUSE;
    g_autoptr(GError) error = NULL;
    if (!write_bundle(folder, &error))
        return report_failure(error);
    g_autofree char *quoted = g_shell_quote(folder);
    terminal_print(stdout,
                   "Wrote a bundle to %s. Try:\n  weir run %s --data data\n"
                   "  weir sql --data data 'SELECT * FROM totals_by_country'\n",
                   folder, quoted);
    return EXIT_SUCCESS;
}
