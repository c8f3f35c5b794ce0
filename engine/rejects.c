#include "engine/rejects.h"

#include "base/error.h"

#include <fcntl.h>
#include <roaring/roaring.h>
#include <stdio.h>
#include <unistd.h>

enum { TEXT_COUNT = 3 };

struct Rejects {
    GMutex lock;
    char *folder, *example;
    FILE *spool;
    GHashTable *malformed, *rescued_places; /* see is_new_place */
    int64_t count, rescued;
};

/* In the file, the texts follow it. */
typedef struct {
    int64_t kind, line;
    int64_t lengths[TEXT_COUNT]; /* -1 for none */
} Header;

static GHashTable *places_new(void)
{
    return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)roaring_bitmap_free);
}

/* A bitmap holds 32 bits of a place; the others are part of its key. */
static bool is_new_place(GHashTable *places, const char *path, int64_t place)
{
    g_autofree char *key = g_strdup_printf("%x%s", (guint)(place >> 32), path);
    roaring_bitmap_t *seen = g_hash_table_lookup(places, key);
    if (!seen)
        g_hash_table_insert(places, g_steal_pointer(&key), seen = roaring_bitmap_create());
    return roaring_bitmap_add_checked(seen, (uint32_t)place);
}

Rejects *rejects_new(const char *folder)
{
    Rejects *rejects = g_new0(Rejects, 1);
    g_mutex_init(&rejects->lock);
    rejects->folder = g_strdup(folder);
    rejects->malformed = places_new();
    rejects->rescued_places = places_new();
    return rejects;
}

void rejects_free(Rejects *rejects)
{
    if (rejects->spool)
        (void)fclose(rejects->spool);
    g_hash_table_unref(rejects->malformed);
    g_hash_table_unref(rejects->rescued_places);
    g_mutex_clear(&rejects->lock);
    g_free(rejects->folder);
    g_free(rejects->example);
    g_free(rejects);
}

static bool fail_spool(const Rejects *rejects, GError **error)
{
    return fail_errno(error, "cannot keep rejected records in %s", rejects->folder);
}

static bool open_spool(Rejects *rejects)
{
    g_autofree char *path = g_build_filename(rejects->folder, "rejects-XXXXXX", NULL);
    int fd = g_mkstemp_full(path, O_RDWR | O_CLOEXEC, 0600);
    if (fd < 0)
        return false;
    (void)unlink(path);
    rejects->spool = fdopen(fd, "w+");
    return rejects->spool != NULL;
}

/* Under the lock. */
static bool append(Rejects *rejects, const Reject *reject, GError **error)
{
    if (!rejects->spool && !open_spool(rejects))
        return fail_spool(rejects, error);
    const RejectText texts[TEXT_COUNT] = {reject->file, reject->reason, reject->record};
    Header header = {reject->kind, reject->line};
    for (int i = 0; i < TEXT_COUNT; i++)
        header.lengths[i] = texts[i].start ? (int64_t)texts[i].length : -1;
    bool is_written = fwrite(&header, sizeof header, 1, rejects->spool) == 1;
    for (int i = 0; i < TEXT_COUNT; i++)
        if (is_written && header.lengths[i] > 0)
            is_written = fwrite(texts[i].start, texts[i].length, 1, rejects->spool) == 1;
    rejects->count++;
    return is_written || fail_spool(rejects, error);
}

bool rejects_add(Rejects *rejects, const Reject *reject, GError **error)
{
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&rejects->lock);
    return append(rejects, reject, error);
}

bool rejects_add_malformed(Rejects *rejects, RecordOrigin origin, const char *reason, RejectText record,
                           GError **error)
{
    const Reject reject = {
        REJECT_MALFORMED, {origin.path, strlen(origin.path)}, {reason, strlen(reason)}, record, origin.line};
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&rejects->lock);
    if (!rejects->example) {
        g_autofree char *text =
            g_strdup_printf("%s:%" G_GINT64_FORMAT ": %s", origin.path, origin.line, reason);
        rejects->example = g_utf8_make_valid(text, -1);
    }
    return !is_new_place(rejects->malformed, origin.path, origin.place) || append(rejects, &reject, error);
}

void rejects_count_rescued(Rejects *rejects, const char *path, int64_t place)
{
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&rejects->lock);
    rejects->rescued += is_new_place(rejects->rescued_places, path, place);
}

int64_t rejects_count(const Rejects *rejects)
{
    return rejects->count;
}

int64_t rejects_rescued(const Rejects *rejects)
{
    return rejects->rescued;
}

const char *rejects_example(const Rejects *rejects)
{
    return rejects->example;
}

static void escape_stray_bytes(GString *text)
{
    if (g_utf8_validate_len(text->str, text->len, NULL))
        return;
    g_autoptr(GString) raw = g_string_new_len(text->str, (gssize)text->len);
    g_string_truncate(text, 0);
    const char *rest = raw->str, *end = raw->str + raw->len, *stray = NULL;
    for (; !g_utf8_validate_len(rest, end - rest, &stray); rest = stray + 1) {
        g_string_append_len(text, rest, stray - rest);
        g_string_append_printf(text, "\\x%02X", (guchar)*stray);
    }
    g_string_append_len(text, rest, end - rest);
}

static bool read_text(FILE *spool, int64_t length, GString *buffer, RejectText *text)
{
    g_string_set_size(buffer, MAX(length, 0));
    if (length > 0 && fread(buffer->str, length, 1, spool) != 1)
        return false;
    escape_stray_bytes(buffer);
    *text = (RejectText){length < 0 ? NULL : buffer->str, buffer->len};
    return true;
}

bool rejects_read(Rejects *rejects, bool (*visit)(void *context, const Reject *reject, GError **error),
                  void *context, GError **error)
{
    FILE *spool = rejects->spool;
    if (spool && fseek(spool, 0, SEEK_SET) != 0)
        return fail_spool(rejects, error);
    g_autoptr(GString) file = g_string_new(NULL);
    g_autoptr(GString) reason = g_string_new(NULL);
    g_autoptr(GString) record = g_string_new(NULL);
    for (int64_t i = 0; i < rejects->count; i++) {
        Header header;
        Reject reject;
        if (fread(&header, sizeof header, 1, spool) != 1 ||
            !read_text(spool, header.lengths[0], file, &reject.file) ||
            !read_text(spool, header.lengths[1], reason, &reject.reason) ||
            !read_text(spool, header.lengths[2], record, &reject.record))
            return fail_spool(rejects, error);
        reject.kind = header.kind;
        reject.line = header.line;
        if (!visit(context, &reject, error))
            return false;
    }
    return true;
}
