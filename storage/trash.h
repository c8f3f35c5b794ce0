#pragma once
#include "storage/table.h"

/* Files leave the disk only after a commit has put them in the trash, so a crash in between loses track of
 * none. Call inside a transaction. */

/* Forgets the files and change files that only versions before `version` need. */
void trash_history(Arena *arena, Db *db, const Table *table, int64_t version);
/* Forgets one staged file, or with an id of 0 all of them. */
void trash_staged(Arena *arena, Db *db, const Table *table, int64_t file_id);

/* The absolute paths that wait to be removed from the table's folder. */
GPtrArray *trash_of_table(Arena *arena, Db *db, const Table *table);
void trash_forget_table(Arena *arena, Db *db, const Table *table);
