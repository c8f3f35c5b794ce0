#include "daemon/tables.h"

#include "base/arena.h"
#include "base/error.h"
#include "daemon/chores.h"
#include "daemon/continuous.h"
#include "daemon/job.h"
#include "daemon/mending.h"
#include "daemon/publisher.h"
#include "daemon/step.h"
#include "storage/attempts.h"
#include "storage/catalog.h"
#include "storage/commit.h"
#include "storage/delta_log.h"

bool tables_publish(Daemon *daemon, const char *table, GError **error)
{
    publisher_hand_over(daemon->publisher, table);
    g_autoptr(GError) failure = NULL;
    if (g_hash_table_contains(daemon->unpublished, table) &&
        !delta_log_publish(daemon->db, table, &failure)) {
        mending_note_publish(daemon->mending, table, failure);
        g_propagate_error(error, g_steal_pointer(&failure));
        return false;
    }
    g_hash_table_remove(daemon->unpublished, table);
    return true;
}

static void publish_or_warn(Daemon *daemon, void *table)
{
    (void)tables_publish(daemon, table, NULL);
}

static void publish_in_background(Daemon *daemon, void *table)
{
    publisher_add(daemon->publisher, table);
}

void tables_hasten_publishing(Daemon *daemon, const char *table)
{
    if (table && g_hash_table_contains(daemon->unpublished, table))
        step_then(daemon, publish_or_warn, g_strdup(table), g_free);
}

void tables_publish_afterwards(Daemon *daemon, const char *table, bool in_background)
{
    g_hash_table_add(daemon->unpublished, g_strdup(table));
    step_then(daemon, in_background ? publish_in_background : publish_or_warn, g_strdup(table), g_free);
    chores_consider(daemon->chores, table);
    continuous_note_commit(daemon, table);
}

void tables_empty_trash(Daemon *daemon, G_GNUC_UNUSED void *unused)
{
    /* A publish that began before a drop would make the table's folder again. */
    publisher_await(daemon->publisher);
    g_autoptr(GError) error = NULL;
    if (!catalog_empty_trash(daemon->db, &error))
        mending_note_removal(daemon->mending, error);
}

void tables_note_dropped(Daemon *daemon, const cJSON *names)
{
    const cJSON *name;
    cJSON_ArrayForEach (name, names) {
        chores_cancel(daemon->chores, name->valuestring);
        g_hash_table_remove(daemon->unpublished, name->valuestring);
    }
    if (cJSON_GetArraySize(names))
        step_then(daemon, tables_empty_trash, NULL, NULL);
}

/* What a daemon wrote to a bare mount point would be hidden once the disk is back. */
static bool check_tables_are_there(Db *db, GError **error)
{
    g_autofree char *path = g_build_filename(db_folder(db), "tables", NULL);
    g_autoptr(GError) trouble = NULL;
    g_autoptr(GDir) listing = g_dir_open(path, 0, &trouble);
    if (listing ? g_dir_read_name(listing) != NULL : trouble->code != G_FILE_ERROR_NOENT)
        return true;
    db_begin(db);
    bool has_files = db_int(db, "SELECT EXISTS (SELECT 1 FROM files)");
    return db_end(db, error) &&
           (!has_files ||
            fail(error, WEIR_ERROR_DAMAGED,
                 "%s is missing or empty, but state.db has tables. Mount it or put it back, or run `weir "
                 "restore BACKUP --replace`. "
                 "If they are lost for good, run `mkdir -p %s/main`, and give each pipeline a full refresh.",
                 path, path));
}

bool tables_recover(Daemon *daemon, GError **error)
{
    if (!check_tables_are_there(daemon->db, error))
        return false;
    g_autoptr(GPtrArray) tables = catalog_table_names(daemon->db, error);
    if (!tables)
        return false;
    FOR_EACH (char, table, tables) {
        g_hash_table_add(daemon->unpublished, g_strdup(table));
        publish_or_warn(daemon, table);
    }
    /* An old copy of state.db may call trash what has since come back into use. */
    if (g_hash_table_size(daemon->unpublished) == 0)
        tables_empty_trash(daemon, NULL);
    return true;
}

static bool sweep_attempt(Daemon *daemon, const cJSON *attempt, GError **error)
{
    if (!commit_sweep_attempt(daemon->db, json_string(attempt, "table"), json_string(attempt, "uuid"), error))
        return false;
    db_begin(daemon->db);
    attempts_mark_swept(daemon->db, json_int(attempt, "id"));
    return db_end(daemon->db, error);
}

/* Failures are left to the sweep that follows. */
void tables_free_space(Daemon *daemon)
{
    if (db_is_in_doubt(daemon->db))
        return;
    g_autoptr(cJSON) live = jobs_live_attempts(daemon);
    db_begin(daemon->db);
    g_autoptr(cJSON) attempts = attempts_unswept(daemon->db, live, true);
    if (!db_end(daemon->db, NULL))
        return;
    const cJSON *attempt;
    cJSON_ArrayForEach (attempt, attempts)
        (void)commit_sweep_attempt(daemon->db, json_string(attempt, "table"), json_string(attempt, "uuid"),
                                   NULL);
}

void tables_sweep(Daemon *daemon, G_GNUC_UNUSED void *unused)
{
    g_autoptr(cJSON) live = jobs_live_attempts(daemon);
    db_begin(daemon->db);
    g_autoptr(cJSON) attempts = attempts_unswept(daemon->db, live, false);
    g_autoptr(GError) error = NULL;
    if (!db_end(daemon->db, &error)) {
        mending_note_removal(daemon->mending, error);
        return;
    }
    const cJSON *attempt;
    cJSON_ArrayForEach (attempt, attempts) {
        if (!sweep_attempt(daemon, attempt, &error))
            mending_note_removal(daemon->mending, error);
        g_clear_error(&error);
    }
}
