#include "engine/tracking.h"

#include "base/error.h"
#include "engine/file_names.h"
#include "engine/file_probe.h"

enum { KIN_TRIED = 8, GONE_TRIED = 64 };

typedef struct {
    Arena *arena;
    const Access *access;
    GHashTable *read, *found;
    GPtrArray *arrivals;
    GHashTable *arrival_at;        /* by path */
    GHashTable *siblings;          /* a folder to the paths in it that the source does not list */
    GHashTable *by_inode, *by_kin; /* lists of ReadFile */
    GPtrArray *gone; /* the newest few ReadFile that no file was found for by its path, newest first */
} Matcher;

static GHashTable *new_table(Arena *arena, GHashFunc hash, GEqualFunc equal)
{
    return arena_own(arena, g_hash_table_new(hash, equal), (GDestroyNotify)g_hash_table_unref);
}

static bool is_found(const Matcher *matcher, const ReadFile *stored)
{
    return g_hash_table_contains(matcher->found, stored);
}

static Arrival *add_arrival(Matcher *matcher, SourceFile *file, bool is_outside)
{
    Arrival *arrival = ARENA_NEW(matcher->arena, Arrival);
    *arrival = (Arrival){file, .is_outside = is_outside};
    g_ptr_array_add(matcher->arrivals, arrival);
    g_hash_table_insert(matcher->arrival_at, (char *)file->path, arrival);
    return arrival;
}

/* NULL unless it is a regular file that may be read. */
static SourceFile *describe(const Matcher *matcher, const char *path)
{
    struct stat status;
    if (!access_find_again(matcher->access, path, &status))
        return NULL;
    SourceFile *file = ARENA_NEW(matcher->arena, SourceFile);
    *file = listing_describe(path, &status);
    return file;
}

static void add_outside(Matcher *matcher, const char *path)
{
    SourceFile *file = g_hash_table_contains(matcher->arrival_at, path) ? NULL : describe(matcher, path);
    if (file)
        add_arrival(matcher, file, true);
}

static void follow_if_outside(G_GNUC_UNUSED void *path, void *data, void *context)
{
    const ReadFile *stored = data;
    Matcher *matcher = context;
    if (!stored->stamp && file_record_load(matcher->arena, stored).is_outside)
        add_outside(matcher, stored->path);
}

static bool try_record(Matcher *matcher, Arrival *arrival, const ReadFile *stored, GError **error)
{
    if (arrival->known || is_found(matcher, stored))
        return true;
    FileRecord record = file_record_load(matcher->arena, stored);
    Likeness likeness;
    if (!file_record_compare(&record, stored, arrival->file, &likeness, error))
        return false;
    if (!likeness.is_same)
        return true;
    arrival->known = stored;
    arrival->record = record;
    arrival->likeness = likeness;
    g_hash_table_add(matcher->found, (void *)stored);
    return true;
}

static const GPtrArray *unlisted_siblings(Matcher *matcher, const char *path)
{
    char *folder = arena_own(matcher->arena, g_path_get_dirname(path), g_free);
    GPtrArray *paths = g_hash_table_lookup(matcher->siblings, folder);
    if (paths)
        return paths;
    paths = arena_list(matcher->arena);
    g_hash_table_insert(matcher->siblings, folder, paths);
    g_autoptr(GDir) entries = g_dir_open(folder, 0, NULL);
    for (const char *name; entries && (name = g_dir_read_name(entries));) {
        char *sibling = arena_own(matcher->arena, g_build_filename(folder, name, NULL), g_free);
        const ReadFile *stored = g_hash_table_lookup(matcher->read, sibling);
        if (!g_hash_table_contains(matcher->arrival_at, sibling) && !(stored && is_found(matcher, stored)) &&
            g_utf8_validate(name, -1, NULL) && !file_name_temporary_suffix(name))
            g_ptr_array_add(paths, sibling);
    }
    return paths;
}

/* Another file lies where `stored` did, so that may have been rotated to a name that is not listed. */
static void add_rotations(Matcher *matcher, const ReadFile *stored)
{
    const GPtrArray *siblings = unlisted_siblings(matcher, stored->path);
    FOR_EACH (char, sibling, siblings)
        if (file_name_could_be_rotation(stored->path, sibling))
            add_outside(matcher, sibling);
}

/* A move to another file system keeps these two. */
static const char *name_and_time(Arena *arena, const char *path, int64_t modified_ns)
{
    return arena_printf(arena, "%" G_GINT64_FORMAT " %s", modified_ns, basename(path));
}

static void add_wanted_key(Matcher *matcher, GHashTable *index, const void *key)
{
    g_hash_table_insert(index, (void *)key, arena_list(matcher->arena));
}

static void note_gone(Matcher *matcher, ReadFile *stored)
{
    GPtrArray *gone = matcher->gone;
    guint place = gone->len;
    while (place && ((ReadFile *)gone->pdata[place - 1])->modified_ns < stored->modified_ns)
        place--;
    g_ptr_array_insert(gone, (int)place, stored);
    g_ptr_array_set_size(gone, MIN((int)gone->len, GONE_TRIED));
}

static void index_record(G_GNUC_UNUSED void *path, void *data, void *context)
{
    ReadFile *stored = data;
    Matcher *matcher = context;
    GPtrArray *of_inode = g_hash_table_lookup(matcher->by_inode, &stored->inode);
    if (of_inode)
        g_ptr_array_add(of_inode, stored);
    if (is_found(matcher, stored))
        return;
    note_gone(matcher, stored);
    const char *keys[] = {name_and_time(matcher->arena, stored->path, stored->modified_ns),
                          file_name_unrotated(matcher->arena, stored->path)};
    for (size_t i = 0; i < G_N_ELEMENTS(keys); i++)
        if (g_hash_table_contains(matcher->by_kin, keys[i]))
            g_ptr_array_add(g_hash_table_lookup(matcher->by_kin, keys[i]), stored);
}

static int newest_first(const void *left, const void *right)
{
    const ReadFile *a = *(ReadFile *const *)left, *b = *(ReadFile *const *)right;
    return (a->modified_ns < b->modified_ns) - (a->modified_ns > b->modified_ns);
}

static void sort_kin(G_GNUC_UNUSED void *key, void *kin, G_GNUC_UNUSED void *unused)
{
    g_ptr_array_sort(kin, newest_first);
}

static void index_records(Matcher *matcher)
{
    FOR_EACH (Arrival, arrival, matcher->arrivals) {
        const SourceFile *file = arrival->file;
        if (arrival->known)
            continue;
        add_wanted_key(matcher, matcher->by_inode, &file->inode);
        add_wanted_key(matcher, matcher->by_kin,
                       name_and_time(matcher->arena, file->path, file->modified_ns));
        add_wanted_key(matcher, matcher->by_kin, file_name_unrotated(matcher->arena, file->path));
    }
    if (g_hash_table_size(matcher->by_inode) > 0)
        g_hash_table_foreach(matcher->read, index_record, matcher);
    g_hash_table_foreach(matcher->by_kin, sort_kin, NULL);
}

/* File systems hand the inode of a deleted file to the next new one. */
static bool is_same_inode(const Matcher *matcher, const SourceFile *file, const ReadFile *stored)
{
    FileRecord record = file_record_load(matcher->arena, stored);
    return record.birth_ns ? record.birth_ns == file_probe_birth_ns(file->path)
                           : file->modified_ns == stored->modified_ns || file->bytes > record.bytes;
}

static bool match_by_inode(Matcher *matcher, Arrival *arrival, GError **error)
{
    const GPtrArray *candidates = g_hash_table_lookup(matcher->by_inode, &arrival->file->inode);
    FOR_EACH (ReadFile, stored, candidates) {
        if (arrival->known || !is_same_inode(matcher, arrival->file, stored))
            continue;
        /* A listing takes time, and may show a file under both its old and its new name. */
        if (is_found(matcher, stored) && !g_hash_table_contains(matcher->arrival_at, stored->path)) {
            const SourceFile *old = describe(matcher, stored->path);
            return (old && old->inode == stored->inode) ||
                   fail(error, WEIR_ERROR_PASSING, "%s was renamed while it was listed", stored->path);
        }
        if (!try_record(matcher, arrival, stored, error))
            return false;
        /* Without a time of birth, other content more likely means another file. */
        if (!arrival->known && file_record_load(matcher->arena, stored).birth_ns)
            arrival->displaced = stored;
    }
    return true;
}

/* Equal content alone proves nothing: two deliveries may well be alike. */
static bool is_named_as_copy(Arena *arena, const char *path, const char *original)
{
    const char *unpacked = file_name_unpacked(arena, path), *source = file_name_unpacked(arena, original);
    return g_str_equal(unpacked, source) || g_str_equal(file_name_unrotated(arena, path), source) ||
           (unpacked != path && source == original);
}

static bool match_by_name(Matcher *matcher, Arrival *arrival, GError **error)
{
    const SourceFile *file = arrival->file;
    if (arrival->known)
        return true;
    const GPtrArray *moved =
        g_hash_table_lookup(matcher->by_kin, name_and_time(matcher->arena, file->path, file->modified_ns));
    FOR_EACH (ReadFile, stored, moved)
        if (stored_index < KIN_TRIED && !try_record(matcher, arrival, stored, error))
            return false;
    const GPtrArray *kin =
        g_hash_table_lookup(matcher->by_kin, file_name_unrotated(matcher->arena, file->path));
    for (guint i = 0; i < MIN(kin->len, KIN_TRIED); i++) {
        const ReadFile *stored = kin->pdata[i];
        if (is_named_as_copy(matcher->arena, file->path, stored->path) &&
            !try_record(matcher, arrival, stored, error))
            return false;
    }
    const ReadFile *undated =
        g_hash_table_lookup(matcher->read, file_name_undated(matcher->arena, file->path));
    return !undated || try_record(matcher, arrival, undated, error);
}

/* Keyed by the head of their digest. A short file may be the start of another by chance. */
static GHashTable *index_gone(const Matcher *matcher)
{
    GHashTable *by_head = new_table(matcher->arena, g_int64_hash, g_int64_equal);
    FOR_EACH (ReadFile, stored, matcher->gone) {
        Digest *digest = ARENA_NEW(matcher->arena, Digest);
        *digest = file_record_load(matcher->arena, stored).digest;
        if (digest->bytes - digest->from >= DIGEST_HEAD_BYTES && !is_found(matcher, stored) &&
            !g_hash_table_contains(by_head, &digest->head))
            g_hash_table_insert(by_head, &digest->head, stored);
    }
    return by_head;
}

/* A file that holds all of one that is gone, and more, is that one, whatever became of its name and inode. */
static bool match_by_start(Matcher *matcher, GHashTable *by_head, Arrival *arrival, GError **error)
{
    uint64_t head = 0;
    /* What keeps it from being read is told when it is to be. */
    if (arrival->known || !g_hash_table_size(by_head) || !file_digest_head(arrival->file, &head, NULL))
        return true;
    const ReadFile *stored = g_hash_table_lookup(by_head, &head);
    Arrival trial = *arrival;
    if (stored && !try_record(matcher, &trial, stored, error))
        return false;
    if (trial.likeness.has_more)
        *arrival = trial;
    else if (trial.known)
        g_hash_table_remove(matcher->found, stored);
    return true;
}

static bool is_read(const Matcher *matcher, const char *path, bool counts_new)
{
    const Arrival *arrival = g_hash_table_lookup(matcher->arrival_at, path);
    if (arrival)
        return arrival->known || counts_new;
    return is_found(matcher, g_hash_table_lookup(matcher->read, path));
}

/* Rotation and compression write the copy first, and then empty or remove the original. */
static bool find_original(Matcher *matcher, Arrival *arrival, GError **error)
{
    const SourceFile *file = arrival->file;
    const char *names[] = {
        file_name_unpacked(matcher->arena, file->path), file_name_unrotated(matcher->arena, file->path),
        file_name_undated(matcher->arena, file->path), arena_printf(matcher->arena, "%s.gz", file->path),
        arena_printf(matcher->arena, "%s.zst", file->path)};
    for (size_t i = 0; i < G_N_ELEMENTS(names) && !arrival->original; i++) {
        /* Of two new files, the one with the longer name is the copy. */
        bool is_candidate = is_read(matcher, names[i], strlen(names[i]) < strlen(file->path));
        const SourceFile *original = is_candidate ? describe(matcher, names[i]) : NULL;
        Digest digest = {0};
        Extent extent;
        Likeness likeness = {0};
        if (original && !(file_digest_extend(file, &digest, &extent, error) &&
                          file_digest_compare(original, &digest, false, &likeness, error)))
            return false;
        arrival->original = likeness.is_same ? names[i] : NULL;
    }
    return true;
}

/* A log may have been rotated more than once since it was last read. */
static bool is_missed_rotation(const Arrival *arrival, const GPtrArray *moved)
{
    FOR_EACH (Arrival, heir, moved)
        if (file_name_could_be_rotation(heir->known->path, arrival->file->path) &&
            arrival->file->modified_ns >= heir->file->modified_ns)
            return true;
    return false;
}

static int compare_arrivals(const void *left, const void *right)
{
    return listing_compare(&(*(Arrival *const *)left)->file, &(*(Arrival *const *)right)->file);
}

static bool conclude(Matcher *matcher, Tracking *tracking, GError **error)
{
    GPtrArray *moved = arena_list(matcher->arena);
    FOR_EACH (Arrival, arrival, matcher->arrivals)
        if (arrival->known && !g_str_equal(arrival->known->path, arrival->file->path))
            g_ptr_array_add(moved, arrival);
    FOR_EACH (Arrival, arrival, matcher->arrivals) {
        if (!arrival->known && arrival->is_outside && !is_missed_rotation(arrival, moved))
            continue;
        const ReadFile *stored = g_hash_table_lookup(matcher->read, arrival->file->path);
        const ReadFile *former = arrival->known ? NULL : arrival->displaced;
        arrival->displaced = stored && !is_found(matcher, stored)   ? stored
                             : former && !is_found(matcher, former) ? former
                                                                    : NULL;
        if (!arrival->known && arrival->file->bytes > 0 && !find_original(matcher, arrival, error))
            return false;
        g_ptr_array_add(tracking->arrivals, arrival);
    }
    g_ptr_array_sort(tracking->arrivals, compare_arrivals);
    return true;
}

static bool match_by_path(Matcher *matcher, GError **error)
{
    GPtrArray *displaced = arena_list(matcher->arena);
    FOR_EACH (Arrival, arrival, matcher->arrivals) {
        ReadFile *stored = g_hash_table_lookup(matcher->read, arrival->file->path);
        if (stored && !try_record(matcher, arrival, stored, error))
            return false;
        if (stored && !arrival->known)
            g_ptr_array_add(displaced, stored);
    }
    FOR_EACH (ReadFile, stored, displaced)
        add_rotations(matcher, stored);
    return true;
}

static bool match_moved(Matcher *matcher, GError **error)
{
    index_records(matcher);
    FOR_EACH (Arrival, arrival, matcher->arrivals)
        if (!match_by_inode(matcher, arrival, error))
            return false;
    FOR_EACH (Arrival, arrival, matcher->arrivals)
        if (!match_by_name(matcher, arrival, error))
            return false;
    GHashTable *by_head = index_gone(matcher);
    FOR_EACH (Arrival, arrival, matcher->arrivals)
        if (!match_by_start(matcher, by_head, arrival, error))
            return false;
    return true;
}

bool tracking_match(Arena *arena, const Access *access, const GPtrArray *listed, GHashTable *read,
                    Tracking *tracking, GError **error)
{
    *tracking = (Tracking){arena_list(arena), new_table(arena, NULL, NULL)};
    Matcher matcher = {.arena = arena,
                       .access = access,
                       .read = read,
                       .found = tracking->found,
                       .arrivals = arena_list(arena),
                       .arrival_at = new_table(arena, g_str_hash, g_str_equal),
                       .siblings = new_table(arena, g_str_hash, g_str_equal),
                       .by_inode = new_table(arena, g_int64_hash, g_int64_equal),
                       .gone = arena_list(arena),
                       .by_kin = new_table(arena, g_str_hash, g_str_equal)};
    FOR_EACH (SourceFile, file, listed) {
        ReadFile *stored = g_hash_table_lookup(read, file->path);
        if (stored && stored->stamp == listing_stamp(file))
            g_hash_table_add(matcher.found, stored);
        else
            add_arrival(&matcher, file, false);
    }
    g_hash_table_foreach(read, follow_if_outside, &matcher);
    return match_by_path(&matcher, error) && (g_hash_table_size(read) == 0 || match_moved(&matcher, error)) &&
           conclude(&matcher, tracking, error);
}
