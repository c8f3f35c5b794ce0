#include "storage/clock_jumps.h"

#include "storage/delta_log.h"
#include "storage/runs.h"

ClockJump clock_jumps_last(Db *db)
{
    g_autoptr(DbRows) rows = db_query(db, "SELECT lead_ms, jump_ms, landed_ms, is_return FROM clock");
    return db_rows_next(rows) ? (ClockJump){db_rows_int(rows, 0), db_rows_int(rows, 1), db_rows_int(rows, 2),
                                            db_rows_int(rows, 3)}
                              : (ClockJump){0};
}

static void save(Db *db, const ClockJump *jump)
{
    db_run(db, "INSERT OR REPLACE INTO clock VALUES (1, ?1, ?2, ?3, ?4)", DB_INT(jump->lead_ms),
           DB_INT(jump->by_ms), DB_INT(jump->landed_ms), DB_INT(jump->is_return));
}

int64_t clock_jumps_resume(Db *db, int64_t now_ms)
{
    int64_t newest_ms = db_int(db, "SELECT max(steady_ms) FROM tables t"
                                   " CROSS JOIN commits c ON c.table_id = t.id AND c.version = t.version");
    return MAX(now_ms - clock_jumps_last(db).lead_ms, newest_ms + 1);
}

static void move_start(cJSON *item, int64_t by_ms)
{
    cJSON *start = json_get(item, "end_time") ? NULL : json_get(item, "start_time");
    if (start)
        cJSON_SetNumberValue(start, start->valuedouble + (double)by_ms);
}

static void move_active_runs(Db *db, int64_t by_ms)
{
    g_autoptr(cJSON) runs = runs_active(db);
    cJSON *run, *task;
    cJSON_ArrayForEach (run, runs) {
        move_start(run, by_ms);
        cJSON_ArrayForEach (task, json_get(run, "tasks"))
            move_start(task, by_ms);
        runs_save(db, run);
    }
}

/* Otherwise every later commit and event would have to follow them into the future. */
static void take_back(Db *db, const ClockJump *forwards)
{
    const DbValue values[] = {
        DB_INT(forwards->landed_ms - forwards->by_ms / 2), DB_INT(forwards->by_ms), {DB_END}};
    static const char *const statements[] = {
        "UPDATE events SET time_ms = time_ms - ?2 WHERE time_ms >= ?1",
        "UPDATE updates SET created_ms = created_ms - ?2 WHERE created_ms >= ?1",
        "UPDATE updates SET ended_ms = ended_ms - ?2 WHERE ended_ms >= ?1",
        "UPDATE attempts SET start_ms = start_ms - ?2 WHERE start_ms >= ?1",
        "UPDATE attempts SET end_ms = end_ms - ?2 WHERE end_ms >= ?1",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(statements); i++)
        db_rows_drain(db_query_values(db, statements[i], values));
    g_autoptr(Arena) arena = arena_new();
    g_autoptr(DbRows) rows =
        db_query_values(db,
                        "UPDATE commits SET time_ms = time_ms - ?2 WHERE time_ms >= ?1 RETURNING"
                        " (SELECT name FROM tables WHERE id = table_id), version, time_ms",
                        values);
    while (db_rows_next(rows)) {
        const Table *table = table_load(arena, db, db_rows_text(rows, 0));
        if (table)
            delta_log_redate(table, db_rows_int(rows, 1), db_rows_int(rows, 2));
    }
}

/* Times that were ahead of the clock even before it jumped cannot be told from those recorded since. */
static bool only_jump_put_times_ahead(Db *db, const ClockJump *forwards)
{
    return !db_int(db, "SELECT 1 FROM commits WHERE time_ms >= ?1 AND steady_ms < ?2",
                   DB_INT(forwards->landed_ms - forwards->by_ms / 2),
                   DB_INT(forwards->landed_ms - forwards->lead_ms - CLOCK_JUMP_LEAST_MS));
}

ClockJump clock_jumps_add(Db *db, int64_t now_ms, int64_t steady_ms)
{
    const ClockJump last = clock_jumps_last(db);
    ClockJump jump = {now_ms - steady_ms, now_ms - steady_ms - last.lead_ms, now_ms};
    jump.is_return = !last.is_return && ABS(jump.by_ms + last.by_ms) < ABS(last.by_ms) / 10;
    if (jump.is_return && last.by_ms > 0 && only_jump_put_times_ahead(db, &last))
        take_back(db, &last);
    move_active_runs(db, jump.by_ms);
    save(db, &jump);
    return jump;
}
