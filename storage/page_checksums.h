#pragma once
#include <sqlite3.h>

/* SQLite notices damage only where it breaks a page's structure. This layer under it keeps a checksum in the
 * last bytes of each page of a database file, and fails a read with SQLITE_IOERR_DATA if that does not fit.
 * Other programs can read such a database. A page that they change counts as damaged, unless they zero its
 * checksum. */

/* The name for sqlite3_open_v2. */
const char *page_checksums_vfs(void);
/* Makes room for them. Call before anything is written to a new database. */
void page_checksums_reserve(sqlite3 *connection);
