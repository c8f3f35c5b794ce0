#pragma once
#include "engine/job.h"
#include "engine/listing.h"
#include "storage/checkpoint.h"

/* Where an Input's rows are: in a table's files, in users' files, or in a scratch table. */
typedef struct {
    bool stream;

    const Table *table;
    int64_t version;
    GPtrArray *names; /* of the columns in its files */
    guint hidden;     /* how many of those come after the visible ones */
    /* DataFile, for each ScanMode. For a stream, `now` is the batch. */
    GPtrArray *now, *before, *inserted, *deleted;

    const FileSource *source;
    GPtrArray *source_files; /* SourceFile */

    const char *scratch; /* what follows FROM */
} Store;

static inline Store *store_of(const Input *input)
{
    return input->store;
}

/* Looks tables up in the catalog, at their newest version or the one that a query asks for, and adds each to
 * the job's inputs. */
Surroundings store_surroundings(Job *job);
/* Adds each call of read_files in `query` to the job's inputs, and binds it to a Scan. */
void store_bind_files(Job *job, Rel *query);

/* Lists the files of each read_files that does not stream. A path that does not exist is an error there: a
 * folder that is not mounted must not pass for an empty one. */
bool store_list_batch_files(Job *job, GError **error);

/* A scan of `rows` rows in `scratch`, a table or a table function's call. */
Rel *store_scan_scratch(Job *job, const char *scratch, GPtrArray *columns, int64_t rows);

void store_set_files(Input *input, GPtrArray *files);
void store_set_source_files(Input *input, GPtrArray *files);
/* Call inside a transaction. */
void store_set_version(Job *job, Input *input, int64_t version);

/* How many rows so many bytes of users' files are taken to hold. */
int64_t store_rows_in_bytes(int64_t bytes);

/* `input->rows`; but for users' files, where that is an estimate, the records that were read. */
int64_t store_rows_read(const Input *input);

/* A pin on the version that the input is at. */
Pin *store_pin(Job *job, const Input *input);
/* One for each of the job's tables. */
GPtrArray *store_pins(Job *job);
