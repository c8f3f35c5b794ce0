#include "daemon/spark_application.h"

#include "base/error.h"
#include "base/fs.h"
#include "daemon/log.h"
#include "daemon/process.h"
#include "daemon/timer.h"
#include "engine/spark/folders.h"

#include <event2/buffer.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

extern const char embedded_driver_py[];

enum { STOP_GRACE_MS = 30 * 1000, LOG_TAIL_BYTES = 1 << 14, LOG_TAIL_LINES = 4, SIGNAL_STATUS = 128 };

struct SparkApplication {
    const char *data_folder;
    SparkListener listener;
    Process process;
    int log_fd;
    struct evbuffer *said;
    struct event *readable, *child_ended;
    Timer *grace;
    bool is_ready;
    char *refusal; /* why the driver will not serve, in its own words */
};

void spark_application_sweep(const char *data_folder)
{
    g_autofree char *staging = g_build_filename(data_folder, SPARK_STAGING_FOLDER, NULL);
    g_autoptr(GError) error = NULL;
    if (!fs_remove_tree(staging, &error))
        log_warning("%s", error->message);
}

/* Spark's scripts may print lines of their own, which are no JSON. */
static void take_line(SparkApplication *application, const char *line)
{
    g_autoptr(cJSON) message = json_parse(line, NULL);
    const char *id = json_string(message, "application_id");
    if (json_string(message, "refusal") && !application->refusal) {
        application->refusal = g_strdup(json_string(message, "refusal"));
        spark_application_stop(application);
    }
    if (id && !application->is_ready && application->process.alive) {
        application->is_ready = true;
        application->listener.on_ready(application->listener.context, id);
    }
}

static void read_output(G_GNUC_UNUSED int fd, G_GNUC_UNUSED short what, void *context)
{
    SparkApplication *application = context;
    if (evbuffer_read(application->said, application->process.output, -1) == 0)
        (void)event_del(application->readable);
    for (char *line; (line = evbuffer_readln(application->said, NULL, EVBUFFER_EOL_LF)); free(line))
        take_line(application, line);
}

/* The log's last lines, without the frames of stack traces. */
static char *last_words(int log_fd)
{
    char tail[LOG_TAIL_BYTES + 1] = "";
    off_t size = lseek(log_fd, 0, SEEK_END);
    if (pread(log_fd, tail, LOG_TAIL_BYTES, MAX(size - LOG_TAIL_BYTES, 0)) < 0)
        return g_strdup("");
    g_auto(GStrv) lines = g_strsplit(tail, "\n", 0);
    g_autoptr(GString) words = g_string_new(NULL);
    for (guint i = g_strv_length(lines), kept = 0; i-- > 0 && kept < LOG_TAIL_LINES;)
        if (g_ascii_isgraph(*lines[i])) {
            g_string_prepend_c(g_string_prepend(words, lines[i]), '\n');
            kept++;
        }
    return g_utf8_make_valid(words->str, -1);
}

static GError *explain_end(const SparkApplication *application, int status)
{
    if (application->refusal)
        return g_error_new_literal(WEIR_ERROR, WEIR_ERROR_INVALID, application->refusal);
    bool was_killed = WIFSIGNALED(status) || WEXITSTATUS(status) > SIGNAL_STATUS;
    g_autofree char *end = process_describe_end(status), *words = last_words(application->log_fd);
    return g_error_new(WEIR_ERROR,
                       application->is_ready || was_killed ? WEIR_ERROR_PASSING : WEIR_ERROR_INVALID,
                       "spark-submit %s%s%s", end, *words ? ". Its log ends:" : "", words);
}

static void reap(G_GNUC_UNUSED int signal_number, G_GNUC_UNUSED short what, void *context)
{
    SparkApplication *application = context;
    int status = 0;
    if (!process_reap(&application->process, &status))
        return;
    read_output(0, 0, application);
    g_autoptr(GError) why = explain_end(application, status);
    application->listener.on_end(application->listener.context, why);
}

static void kill_application(void *context)
{
    process_kill(&((SparkApplication *)context)->process);
}

/* Later settings win, so the operator's replace the default before them. */
static GStrv command_line(const char *data_folder, const SparkOptions *options, const char *name)
{
    g_autofree char *program = g_build_filename(options->home, "bin", "spark-submit", NULL);
    g_autofree char *staging = g_build_filename(data_folder, SPARK_STAGING_FOLDER, NULL);
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_strv_builder_add_many(builder, program, program, "--master", options->master, "--deploy-mode", "client",
                            "--name", name, "--conf", "spark.ui.enabled=false", NULL);
    for (char **setting = options->settings; setting && *setting; setting++)
        g_strv_builder_add_many(builder, "--conf", *setting, NULL);
    g_strv_builder_add_many(builder, "driver.py", staging, NULL);
    return g_strv_builder_end(builder);
}

/* Returns the new log's descriptor, or -1. */
static int prepare_folder(const char *folder, GError **error)
{
    g_autofree char *driver = g_build_filename(folder, "driver.py", NULL);
    g_autofree char *log = g_build_filename(folder, "driver.log", NULL);
    if (!fs_remove_tree(folder, error) || !fs_make_folder(folder, error) ||
        !g_file_set_contents_full(driver, embedded_driver_py, -1, G_FILE_SET_CONTENTS_NONE, 0600, error))
        return -1;
    int fd = open(log, O_RDWR | O_CREAT | O_APPEND | O_CLOEXEC, 0600);
    if (fd < 0)
        fail_errno(error, "cannot create %s", log);
    return fd;
}

SparkApplication *spark_application_start(struct event_base *loop, const char *data_folder,
                                          const SparkOptions *options, const char *name,
                                          SparkListener listener, GError **error)
{
    g_autofree char *folder = g_build_filename(data_folder, SPARK_DRIVER_FOLDER, NULL);
    g_auto(GStrv) arguments = command_line(data_folder, options, name);
    /* spark-submit would hand over to the Spark that this names. */
    g_auto(GStrv) environment = g_environ_unsetenv(g_get_environ(), "SPARK_HOME");
    int log_fd = prepare_folder(folder, error);
    if (log_fd < 0)
        return NULL;
    /* On SIGTERM Spark tells the cluster, which would otherwise keep its executors for a while. */
    const Launch launch = {arguments, environment, folder, log_fd, SIGTERM, .is_background = true};
    Process process = {0};
    if (!process_launch(&process, &launch, error)) {
        (void)close(log_fd);
        return NULL;
    }
    (void)close(process.input);
    SparkApplication *application = g_new(SparkApplication, 1);
    *application = (SparkApplication){
        .data_folder = data_folder,
        .listener = listener,
        .process = process,
        .log_fd = log_fd,
        .said = evbuffer_new(),
        .readable = event_new(loop, process.output, EV_READ | EV_PERSIST, read_output, application),
        .child_ended = evsignal_new(loop, SIGCHLD, reap, application),
        .grace = timer_new(loop, kill_application, application),
    };
    (void)event_add(application->readable, NULL);
    (void)evsignal_add(application->child_ended, NULL);
    return application;
}

void spark_application_stop(SparkApplication *application)
{
    if (application->process.alive)
        (void)kill(application->process.pid, SIGTERM);
    timer_set_unless_pending(application->grace, STOP_GRACE_MS);
}

void spark_application_free(SparkApplication *application)
{
    if (!application)
        return;
    spark_application_stop(application);
    process_await(&application->process, STOP_GRACE_MS);
    process_kill(&application->process);
    (void)process_reap(&application->process, NULL);
    spark_application_sweep(application->data_folder);
    timer_free(application->grace);
    event_free(application->child_ended);
    event_free(application->readable);
    evbuffer_free(application->said);
    (void)close(application->process.output);
    (void)close(application->log_fd);
    g_free(application->refusal);
    g_free(application);
}
