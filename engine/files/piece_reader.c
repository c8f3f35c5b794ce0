#include "engine/files/piece_reader.h"

#include "base/error.h"

enum { PIECE_BYTES = 4 * 1024 * 1024, MAX_CHUNK_BYTES = 4 * 1024 * 1024 };

struct PieceReader {
    Arena *arena;
    const FileSource *source;
    const GPtrArray *pieces;
    int *next_piece;
    const Format *format;
    void *format_reader;
    Slot *row;
    GPtrArray *folder_values; /* owns the columns' fallbacks */

    const Piece *piece;
    Lines *lines;          /* NULL between pieces */
    int64_t record_offset; /* where the record at hand starts */
};

static const Format *format_of(const FileSource *source)
{
    static const Format *const formats[] = {[FORMAT_JSON] = &json_format, [FORMAT_CSV] = &csv_format};
    return formats[source->format];
}

GPtrArray *pieces_cut(Arena *arena, const FileSource *source, const GPtrArray *files)
{
    GPtrArray *pieces = arena_list(arena);
    FOR_EACH (SourceFile, file, files) {
        bool splits = format_of(source)->can_split(source) && lines_can_seek(file);
        for (int64_t start = file->start, end; start < file->end; start = end) {
            end = splits && file->end - start > PIECE_BYTES ? start + PIECE_BYTES : INT64_MAX;
            Piece *piece = ARENA_NEW(arena, Piece);
            *piece = (Piece){file, start, end};
            g_ptr_array_add(pieces, piece);
        }
    }
    return pieces;
}

PieceReader *piece_reader_new(const FileSource *source, const GPtrArray *pieces, int *next_piece)
{
    Arena *arena = arena_new();
    PieceReader *reader = ARENA_NEW(arena, PieceReader);
    *reader = (PieceReader){arena, source, pieces, .format = format_of(source)};
    reader->next_piece = next_piece;
    reader->row = slots_new(arena, source->schema);
    reader->format_reader = reader->format->new_reader(arena, source, reader->row);
    reader->folder_values = arena_list(arena);
    g_ptr_array_set_free_func(reader->folder_values, g_free);
    return reader;
}

void piece_reader_free(PieceReader *reader)
{
    lines_close(reader->lines);
    arena_free(reader->arena);
}

static void take_folder_value(PieceReader *reader, const char *folder)
{
    const char *equals = strchr(folder, '=');
    Slot *column = equals ? slot_find(reader->row, (Text){folder, equals}) : NULL;
    g_autofree char *part = g_strconcat("/", folder, "/", NULL);
    g_autofree char *source_path = g_strconcat(reader->source->path, "/", NULL);
    if (!column || strstr(source_path, part) || !equals[1] ||
        g_str_equal(equals + 1, "__HIVE_DEFAULT_PARTITION__"))
        return;
    g_autofree char *decoded = g_uri_unescape_string(equals + 1, NULL);
    char *value = g_strdup(decoded && g_utf8_validate(decoded, -1, NULL) ? decoded : equals + 1);
    g_ptr_array_add(reader->folder_values, value);
    column->fallback = value;
}

/* A folder key=value beneath the source's path gives the column `key` to records that lack it. */
static void take_folder_values(PieceReader *reader, const char *path)
{
    for (guint i = 0; i < reader->row->child_count; i++)
        reader->row->children[i].fallback = NULL;
    g_ptr_array_set_size(reader->folder_values, 0);
    if (!strchr(path, '='))
        return;
    g_auto(GStrv) parts = g_strsplit(path, "/", -1);
    for (char **folder = parts; folder[1]; folder++)
        take_folder_value(reader, *folder);
}

static bool open_piece(PieceReader *reader, const Piece *piece, GError **error)
{
    reader->piece = piece;
    reader->record_offset = 0;
    take_folder_values(reader, piece->file->path);
    reader->lines = lines_open(piece->file, error);
    const Format *format = reader->format;
    if (!reader->lines || (format->begin && !format->begin(reader->format_reader, reader->lines,
                                                           &reader->record_offset, error)))
        return false;
    reader->record_offset = piece->start;
    return lines_narrow(reader->lines, piece->start, piece->end, error);
}

static bool close_piece(PieceReader *reader, GError **error)
{
    g_autoptr(Lines) lines = g_steal_pointer(&reader->lines);
    return lines_finish(lines, error);
}

static bool read_rows(PieceReader *reader, idx_t *count, GError **error)
{
    const idx_t capacity = duckdb_vector_size();
    for (int64_t bytes = 0; *count < capacity && bytes < MAX_CHUNK_BYTES;) {
        if (!reader->lines) {
            guint next = g_atomic_int_add(reader->next_piece, 1);
            if (next >= reader->pieces->len)
                return true;
            if (!open_piece(reader, reader->pieces->pdata[next], error))
                return false;
        }
        Text line;
        bool is_row = false;
        reader->record_offset = lines_offset(reader->lines);
        if (!lines_next(reader->lines, &line, error) ||
            !(line.at ? reader->format->read(reader->format_reader, line, *count, &is_row, error)
                      : close_piece(reader, error)))
            return false;
        *count += is_row;
        bytes += is_row ? lines_offset(reader->lines) - reader->record_offset : 0;
    }
    return true;
}

bool piece_reader_fill(PieceReader *reader, duckdb_data_chunk chunk, GError **error)
{
    idx_t count = 0;
    g_autoptr(GError) cause = NULL;
    slots_begin_chunk(reader->row, chunk);
    if (read_rows(reader, &count, &cause)) {
        slots_end_chunk(reader->row);
        duckdb_data_chunk_set_size(chunk, count);
        return true;
    }
    const SourceFile *file = reader->piece->file;
    /* What looks malformed may only be half written. */
    g_autoptr(GError) change = NULL;
    if (reader->lines && !lines_finish(reader->lines, &change))
        return fail(error, error_code(change), "%s: %s", file->path, change->message);
    if (error_code(cause) != WEIR_ERROR_DATA)
        return fail(error, error_code(cause), "%s: %s", file->path, cause->message);
    return fail(error, WEIR_ERROR_DATA, "%s:%" G_GINT64_FORMAT ": %s", file->path,
                lines_number_at(file, reader->record_offset), cause->message);
}
