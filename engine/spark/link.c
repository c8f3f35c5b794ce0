#include "engine/spark/link.h"

#include "base/error.h"
#include "base/fs.h"
#include "engine/spark/folders.h"

#include <fcntl.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

/* All that a pipeline may set. Each is a number, a size or a switch: none names a class, a program or a
 * place, and none changes a result. */
static const char *const allowed_settings[] = {
    "spark.sql.adaptive.advisoryPartitionSizeInBytes",
    "spark.sql.adaptive.autoBroadcastJoinThreshold",
    "spark.sql.adaptive.coalescePartitions.enabled",
    "spark.sql.adaptive.enabled",
    "spark.sql.adaptive.skewJoin.enabled",
    "spark.sql.autoBroadcastJoinThreshold",
    "spark.sql.broadcastTimeout",
    "spark.sql.files.maxPartitionBytes",
    "spark.sql.files.openCostInBytes",
    "spark.sql.join.preferSortMergeJoin",
    "spark.sql.shuffle.partitions",
};

static cJSON *choose_settings(const Job *job, const cJSON *configuration)
{
    const cJSON *of_update = json_get(job->request, "spark_settings");
    const cJSON *of_flow = json_get(configuration, "spark_config");
    cJSON *settings = cJSON_CreateObject();
    for (size_t i = 0; i < G_N_ELEMENTS(allowed_settings); i++) {
        const char *key = allowed_settings[i];
        json_add_string(settings, key, json_string(of_flow, key) ?: json_string(of_update, key));
    }
    json_add_string(settings, "spark.sql.session.timeZone", job->tree->time_zone ?: "UTC");
    return settings;
}

/* A socket's path has 107 bytes at most, so it goes through a descriptor of its folder. */
static FILE *connect_to_driver(const char *data_folder, GError **error)
{
    g_autofree char *folder = g_build_filename(data_folder, SPARK_DRIVER_FOLDER, NULL);
    int folder_fd = open(folder, O_PATH | O_CLOEXEC);
    int fd = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
    struct sockaddr_un address = {AF_UNIX};
    g_snprintf(address.sun_path, sizeof address.sun_path, "/proc/self/fd/%d/socket", folder_fd);
    bool is_connected = fd >= 0 && connect(fd, (struct sockaddr *)&address, sizeof address) == 0;
    FILE *stream = is_connected ? fdopen(fd, "r") : NULL;
    if (!stream) {
        fail_errno(error, "cannot reach the Spark driver");
        (void)close(fd);
    }
    (void)close(folder_fd);
    return stream;
}

static void close_link(void *data)
{
    SparkLink *link = data;
    (void)fclose(link->answers);
    (void)fs_remove_tree(link->staging.folder, NULL);
    cJSON_Delete(link->settings);
    g_hash_table_unref(link->staged);
}

bool spark_link_open(Job *job, const cJSON *configuration, GError **error)
{
    const char *data_folder = job->session->options->data_folder;
    FILE *answers = connect_to_driver(data_folder, error);
    if (!answers)
        return false;
    const char *folder = arena_printf(job->arena, "%s/" SPARK_STAGING_FOLDER "/%s", data_folder,
                                      json_string(job->request, "attempt"));
    job->spark = ARENA_NEW(job->arena, SparkLink);
    *job->spark = (SparkLink){answers,
                              {.name = "Spark's staging folder", .folder = folder},
                              choose_settings(job, configuration),
                              g_hash_table_new(g_str_hash, g_str_equal)};
    arena_own(job->arena, job->spark, close_link);
    return fs_make_folder(folder, error);
}

char *spark_link_path(Job *job)
{
    return arena_printf(job->arena, "%s/%d", job->spark->staging.folder, ++job->spark->names);
}

static bool send_line(const SparkLink *link, const cJSON *message)
{
    g_autofree char *line = json_print(message);
    size_t length = strlen(line);
    line[length++] = '\n';
    ssize_t count = 0;
    for (size_t sent = 0; sent < length && count >= 0; sent += count)
        count = send(fileno(link->answers), line + sent, length - sent, MSG_NOSIGNAL);
    return count >= 0;
}

/* NULL if the driver has gone. */
static cJSON *await_answer(Job *job, bool shows_progress)
{
    g_autofree char *line = NULL;
    size_t capacity = 0;
    while (getline(&line, &capacity, job->spark->answers) > 0) {
        g_autoptr(cJSON) message = json_parse(line, NULL);
        if (!json_get(message, "progress"))
            return g_steal_pointer(&message);
        if (shows_progress)
            g_atomic_int_set(&job->session->spark_progress,
                             (gint)(cJSON_GetNumberValue(json_get(message, "progress")) * 1e6));
    }
    return NULL;
}

int64_t spark_link_ask(Job *job, cJSON *request, bool shows_progress, GError **error)
{
    SparkLink *link = job->spark;
    json_add_copy(request, "settings", link->settings);
    json_add_string(request, "description", json_string(json_get(job->request, "flow"), "name"));
    g_autoptr(cJSON) answer = send_line(link, request) ? await_answer(job, shows_progress) : NULL;
    g_atomic_int_set(&job->session->spark_progress, 0);
    const cJSON *failure = json_get(answer, "error");
    link->statements += answer && !failure;
    if (!answer)
        fail(error, WEIR_ERROR_PASSING, "the Spark driver was lost");
    else if (failure)
        fail(error, error_code_from_name(json_string(failure, "code")), "Spark: %s",
             json_string(failure, "message"));
    return answer && !failure ? json_int(answer, "rows") : -1;
}

void spark_link_report(const Job *job)
{
    cJSON *work = cJSON_AddObjectToObject(job->reply, "spark");
    json_add_int(work, "statements", job->spark->statements);
    json_add_int(work, "decoded_bytes", job->spark->decoded_bytes);
    json_add_string(work, "kept_embedded", job->spark->kept_embedded);
}
