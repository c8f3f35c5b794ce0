#include "engine/worker.h"

#include "cli/commands.h"
#include "cli/options.h"
#include "daemon/log.h"

int command_worker(int argc, char **argv)
{
    g_autofree char *data = NULL, *lane = NULL, *log_format = NULL;
    g_auto(GStrv) allowed = NULL, secrets = NULL;
    gint64 memory_bytes = 0;
    int threads = 0;
    const Usage usage = {
        .summary = "Run the jobs that a daemon sends on standard input. The daemon starts its own workers.",
        .example = "weir worker --data /var/lib/weir --lane light --memory 268435456 --threads 1",
        .options = (const GOptionEntry[]){
            {"data", 0, 0, G_OPTION_ARG_FILENAME, &data, "The daemon's data folder", "DIR"},
            {"lane", 0, 0, G_OPTION_ARG_STRING, &lane, "The lane to serve", "heavy|light|spark"},
            {"memory", 0, 0, G_OPTION_ARG_INT64, &memory_bytes, "The size of the slot", "BYTES"},
            {"threads", 0, 0, G_OPTION_ARG_INT, &threads, "Threads for a job", "N"},
            {"allow-path", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &allowed, "A folder that jobs may read", "DIR"},
            {"secret", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &secrets, "A file that they may not", "FILE"},
            {"log-format", 0, 0, G_OPTION_ARG_STRING, &log_format, "As the daemon's", "FORMAT"},
            {0},
        }};
    if (!options_parse(&usage, argc, argv, NULL))
        return EXIT_MISUSE;
    bool on_spark = g_strcmp0(lane, "spark") == 0, heavy = on_spark || g_strcmp0(lane, "heavy") == 0;
    if (!data || !(heavy || g_strcmp0(lane, "light") == 0) || memory_bytes <= 0 || threads <= 0)
        return report_misuse("--data, --lane, --memory and --threads are all required");

    const WorkerOptions options = {.data_folder = data,
                                   .allowed_paths = allowed,
                                   .secret_paths = secrets,
                                   .heavy = heavy,
                                   .on_spark = on_spark,
                                   .memory_bytes = memory_bytes,
                                   .threads = threads};
    g_autoptr(GError) error = NULL;
    if (log_set_format(log_format, &error) && worker_serve(&options, &error))
        return EXIT_SUCCESS;
    log_error("%s", error->message);
    return EXIT_FAILURE;
}
