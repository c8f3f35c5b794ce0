#include "base/error.h"
#include "cli/call.h"
#include "cli/commands.h"
#include "cli/report.h"
#include "cli/terminal.h"
#include "daemon/folder.h"
#include "engine/audit.h"

static void print_findings(const cJSON *report, const char *list, const char *label)
{
    const cJSON *finding;
    cJSON_ArrayForEach (finding, json_get(report, list))
        terminal_print(stdout, "%s: %s %s\n  %s\n", label, json_string(finding, "path"),
                       json_string(finding, "problem"), json_string(finding, "remedy"));
}

static void print_report(const cJSON *report)
{
    print_findings(report, "notes", "note");
    print_findings(report, "faults", "fault");
    int faults = cJSON_GetArraySize(json_get(report, "faults"));
    g_autoptr(GString) files = g_string_new(NULL);
    append_count(files, json_int(report, "files"));
    if (faults)
        terminal_print(stdout, "Damaged: %d %s\n", faults, faults == 1 ? "fault" : "faults");
    else
        terminal_print(stdout, "Sound: state.db and %s files\n", files->str);
}

static cJSON *check(const char *data, bool is_thorough, GError **error)
{
    /* Tables without a state.db are damage, which the report names. */
    if (!folder_check_exists(data, error) && error_code(*error) != WEIR_ERROR_DAMAGED)
        return NULL;
    g_clear_error(error);
    g_autofree char *folder = realpath(data, NULL);
    if (!folder)
        fail_errno(error, "cannot open %s", data);
    return folder ? audit_folder(folder, is_thorough, error) : NULL;
}

int command_check(int argc, char **argv)
{
    g_auto(Call) call = {0};
    gboolean is_quick = false;
    const GOptionEntry options[] = {
        FOLDER_OPTIONS(call),
        {"quick", 0, 0, G_OPTION_ARG_NONE, &is_quick,
         "Judge Parquet files by their size and footer, not by their checksum", NULL},
        {0},
    };
    const Usage usage = {"[FOLDER]",
                         "Verify a data folder or a backup, with or without a daemon, and name each fault.",
                         "weir check --data data", options};
    if (!call_parse(&call, &usage, argc, argv, 0, 1))
        return EXIT_MISUSE;
    if (call.operands && call.target.data) {
        report_misuse("give FOLDER or --data, not both");
        return EXIT_MISUSE;
    }
    if (!call.operands && !call_needs_folder(&call))
        return EXIT_MISUSE;
    g_autoptr(GError) error = NULL;
    g_autoptr(cJSON) report = check(call.operands ? call.operands[0] : call.target.data, !is_quick, &error);
    if (!report)
        return report_failure(error);
    (call.json ? print_json : print_report)(report);
    return json_get(report, "faults")->child ? EXIT_FAILURE : EXIT_SUCCESS;
}
