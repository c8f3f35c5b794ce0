#include "cli/commands.h"
#include "cli/options.h"

#include <locale.h>
#include <stdio.h>

typedef struct {
    const char *name;
    int (*run)(int argc, char **argv);
    const char *summary; /* NULL keeps the command out of the help */
} Command;

static const Command commands[] = {
    {"init", command_init, "Write a small working bundle"},
    {"serve", command_serve, "Run the daemon and its REST API"},
    {"run", command_run, "Bring a pipeline's tables up to date"},
    {"validate", command_validate, "Check a pipeline without running it"},
    {"explain", command_explain, "Show how each table will be kept up to date"},
    {"ingest", command_ingest, "Push JSON Lines to a streaming table"},
    {"sql", command_sql, "Query tables"},
    {"deploy", command_deploy, "Check a pipeline, and create or edit it"},
    {"list", command_list, "List the pipelines"},
    {"start", command_start, "Start an update"},
    {"follow", command_follow, "Watch an update until it ends"},
    {"stop", command_stop, "Stop the active update"},
    {"status", command_status, "Show a pipeline's health and its latest update"},
    {"tables", command_tables, "List a pipeline's tables, or show one with its versions"},
    {"checkpoints", command_checkpoints, "Show how far each flow has read"},
    {"events", command_events, "Print a pipeline's event log"},
    {"delete", command_delete, "Delete a pipeline"},
    {"restore-table", command_restore_table, "Take a table back to an earlier version"},
    {"backup", command_backup, "Save the state and tables while the daemon runs"},
    {"restore", command_restore, "Bring back a backup"},
    {"check", command_check, "Verify a data folder or a backup"},
    {"token", command_token, "Print or replace an API token"},
    {"worker", command_worker},
    {0},
};

static void print_help(FILE *stream)
{
    (void)fputs("Weir keeps tables up to date from event streams.\n\nUsage:\n  weir COMMAND [OPTION]...\n\n"
                "Commands:\n",
                stream);
    for (const Command *command = commands; command->name; command++)
        if (command->summary)
            (void)fprintf(stream, "  %-15s%s\n", command->name, command->summary);
    (void)fputs("\n'weir COMMAND --help' lists a command's options; 'weir --version' prints the version.\n\n"
                "Example:\n  weir run examples/transactions --data data --set landing=$PWD/landing\n",
                stream);
}

int main(int argc, char **argv)
{
    /* Only the character set: numbers are read and written one way everywhere. */
    (void)setlocale(LC_CTYPE, "C.UTF-8");
    if (argc < 2) {
        print_help(stderr);
        return EXIT_MISUSE;
    }
    const char *name = argv[1];
    if (g_str_equal(name, "--help") || g_str_equal(name, "-h")) {
        print_help(stdout);
        return EXIT_SUCCESS;
    }
    if (g_str_equal(name, "--version")) {
        (void)puts("weir " WEIR_VERSION);
        return EXIT_SUCCESS;
    }
    for (const Command *command = commands; command->name; command++) {
        if (!g_str_equal(name, command->name))
            continue;
        g_autofree char *title = g_strconcat("weir ", name, NULL);
        g_set_prgname(title);
        return command->run(argc - 1, argv + 1);
    }
    g_set_prgname("weir");
    return report_misuse("unknown command '%s'", name);
}
