#pragma once
#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

/* Records on their way to a quarantine. They wait in a file without a name, made for the first of them, so
 * memory does not grow with their text. Any thread may add. */
typedef struct Rejects Rejects;

typedef enum {
    REJECT_MALFORMED,   /* text that is no record of its file's format */
    REJECT_EXPECTATION, /* a row that an expectation drops */
    REJECT_INVALID,     /* a row that its flow cannot apply */
} RejectKind;

/* Text that is not terminated. `start` is NULL for none. */
typedef struct {
    const char *start;
    size_t length;
} RejectText;

typedef struct {
    RejectKind kind;
    RejectText file, reason, record; /* `record` need not be UTF-8 */
    int64_t line;                    /* from 1; 0 if it is not known */
} Reject;

/* The file is made in `folder`, which exists. */
Rejects *rejects_new(const char *folder);
void rejects_free(Rejects *rejects);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Rejects, rejects_free)

/* Failures are WEIR_ERROR_PASSING. Nothing that is passed in need outlive the call. */
bool rejects_add(Rejects *rejects, const Reject *reject, GError **error);

/* A record of a user's file. `place` is any number from 0 that tells it from the file's other records and is
 * the same in every scan, such as its offset: a record that is scanned again is not added again. */
typedef struct {
    const char *path;
    int64_t place, line;
} RecordOrigin;

bool rejects_add_malformed(Rejects *rejects, RecordOrigin origin, const char *reason, RejectText record,
                           GError **error);
/* Counts, once, a record of which a part went to the rescued data column. */
void rejects_count_rescued(Rejects *rejects, const char *path, int64_t place);

/* The rest is for when no thread adds any more. */

int64_t rejects_count(const Rejects *rejects);
int64_t rejects_rescued(const Rejects *rejects);
/* "file:line: reason" of one of the first malformed records, or NULL. */
const char *rejects_example(const Rejects *rejects);

/* Calls `visit` for each record until it fails. Texts are UTF-8: other bytes and NUL are spelt \xHH. */
bool rejects_read(Rejects *rejects, bool (*visit)(void *context, const Reject *reject, GError **error),
                  void *context, GError **error);
