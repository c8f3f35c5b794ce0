#include "engine/file_record.h"

#include "engine/file_probe.h"

#include <math.h>

FileRecord file_record_load(Arena *arena, const ReadFile *stored)
{
    g_autoptr(cJSON) json = json_parse(stored->facts, NULL);
    return (FileRecord){
        .digest = {json_int(json, "from"), json_int(json, "to"), json_wide_int(json, "head"),
                   json_wide_int(json, "blocks"), json_wide_int(json, "whole")},
        .bytes = json_int(json, "bytes"),
        .stamp = stored->stamp ?: json_wide_int(json, "stamp"),
        .birth_ns = json_wide_int(json, "birth"),
        .is_ignored = json_bool(json, "ignored"),
        .may_be_cut = json_bool(json, "cut"),
        .knows_last_line = json_get(json, "line"),
        .last_line = json_int(json, "line"),
        .is_outside = json_bool(json, "outside"),
        .lost = arena_strdup(arena, json_string(json, "lost")),
    };
}

static void add_flag(cJSON *json, const char *key, bool is_set)
{
    if (is_set)
        cJSON_AddTrueToObject(json, key);
}

ReadFile *file_record_store(Arena *arena, int source, const SourceFile *file, FileRecord record,
                            bool is_settled)
{
    g_autoptr(cJSON) json = cJSON_CreateObject();
    json_add_int(json, "from", record.digest.from);
    json_add_int(json, "to", record.digest.bytes);
    json_add_wide_int(json, "head", (int64_t)record.digest.head);
    json_add_wide_int(json, "blocks", (int64_t)record.digest.blocks);
    json_add_wide_int(json, "whole", (int64_t)record.digest.whole);
    json_add_int(json, "bytes", file->bytes);
    json_add_wide_int(json, "birth", file_probe_birth_ns(file->path));
    add_flag(json, "ignored", record.is_ignored);
    add_flag(json, "cut", record.may_be_cut);
    if (record.may_be_cut && record.knows_last_line)
        json_add_int(json, "line", record.last_line);
    add_flag(json, "outside", record.is_outside);
    json_add_string(json, "lost", record.lost);
    is_settled = is_settled && !record.is_outside;
    if (!is_settled)
        json_add_wide_int(json, "stamp", listing_stamp(file));
    ReadFile *stored = ARENA_NEW(arena, ReadFile);
    *stored = (ReadFile){source,      file->path,        is_settled ? listing_stamp(file) : 0,
                         file->inode, file->modified_ns, arena_own(arena, json_print(json), g_free)};
    return stored;
}

/* Reading all of a large log whenever it grows would take quadratic time. That is done only at every twelfth
 * or so of growth. */
static bool has_merely_grown(const FileRecord *record, const ReadFile *stored, const SourceFile *file)
{
    enum { SMALL_BYTES = 32 << 20, CHECKS_PER_DOUBLING = 8 };
    return stored->inode == file->inode && record->bytes > SMALL_BYTES && file->bytes > record->bytes &&
           (int)(CHECKS_PER_DOUBLING * log2((double)file->bytes)) ==
               (int)(CHECKS_PER_DOUBLING * log2((double)record->bytes));
}

bool file_record_compare(const FileRecord *record, const ReadFile *stored, const SourceFile *file,
                         Likeness *likeness, GError **error)
{
    bool ends_only = record->stamp == listing_stamp(file) || has_merely_grown(record, stored, file);
    return file_digest_compare(file, &record->digest, ends_only, likeness, error);
}
