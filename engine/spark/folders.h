#pragma once

/* Both are relative to the data folder. */

/* The driver's program, log and socket. Only Weir's user can enter it. */
#define SPARK_DRIVER_FOLDER "tmp/spark"
/* What executors read and write before Weir adopts it. They reach the tables, and a rename stays within one
 * file system. No catalog has such a name. */
#define SPARK_STAGING_FOLDER "tables/.spark"
