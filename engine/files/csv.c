/* CSV records as rows: which field is which column, and what it holds. */
#include "base/error.h"
#include "engine/files/csv_file.h"
#include "engine/files/format.h"
#include "engine/files/piece.h"

enum { ABSENT = -1, SPLIT_SAMPLE_BYTES = 1024 * 1024, CUT_SAMPLE_BYTES = 128 * 1024 };

typedef struct {
    Row *row;
    /* Of the file at hand: */
    CsvFile *csv;
    int *field_of_column;             /* or ABSENT */
    guint *other_fields, other_count; /* those of no column */
} Decoder;

static void *new_decoder(Arena *arena, Row *row)
{
    Decoder *decoder = ARENA_NEW(arena, Decoder);
    *decoder = (Decoder){row, .field_of_column = arena_alloc(arena, row->columns->child_count * sizeof(int))};
    return decoder;
}

static bool fail_header(const Decoder *decoder, const Slot *missing, const char *unknown_name, GError **error)
{
    g_autofree char *unknown = text_excerpt(text_of(unknown_name));
    g_autofree char *separator = text_excerpt(text_of(decoder->csv->record->options.separator));
    return fail(error, WEIR_ERROR_DATA,
                "the header, read with sep => '%s', lacks the column `%s`, and has \"%s\", which the schema "
                "lacks: name "
                "the columns as the header does, pass over lines above the header with skipRows, or take the "
                "columns by position with enforceSchema => true",
                separator, missing->path, unknown);
}

/* A file may have more columns than the schema, or fewer. With both, a name is most likely spelt otherwise,
 * which is borne only where the values are kept. */
static bool check_header(const Decoder *decoder, GError **error)
{
    const Row *row = decoder->row;
    const CsvFile *csv = decoder->csv;
    bool has_match = decoder->other_count < csv->names->len;
    if (has_match && (row->rescued || row->source->is_inferred))
        return true;
    for (guint other = 0; other < decoder->other_count; other++) {
        const char *name =
            (csv->written_names ? csv->written_names : csv->names)->pdata[decoder->other_fields[other]];
        for (guint i = 0; (*name || !has_match) && i < row->columns->child_count; i++)
            if (decoder->field_of_column[i] == ABSENT && !row->folders[i])
                return fail_header(decoder, &row->columns->children[i], name, error);
    }
    return true;
}

/* Of two names for one column, the exact one wins. */
static bool match_names(Decoder *decoder, Arena *arena, GError **error)
{
    const Slot *columns = decoder->row->columns;
    const CsvFile *csv = decoder->csv;
    decoder->other_fields = arena_alloc(arena, csv->names->len * sizeof(guint));
    FOR_EACH (char, name, csv->names) {
        const Slot *column = slot_find(columns, text_of(name));
        if (!column && csv->written_names && !decoder->row->source->is_inferred)
            column = slot_find(columns, text_of(csv->written_names->pdata[name_index]));
        int *field = column ? &decoder->field_of_column[column - columns->children] : NULL;
        bool is_taken = field && *field != ABSENT, is_exact = column && name_equal(name, column->name);
        if (is_taken && is_exact == name_equal(csv->names->pdata[*field], column->name))
            return fail(error, WEIR_ERROR_DATA, "the header has the column `%s` twice", column->path);
        if (!field || is_taken)
            decoder->other_fields[decoder->other_count++] = is_exact ? (guint)*field : name_index;
        if (field && (!is_taken || is_exact))
            *field = (int)name_index;
    }
    return check_header(decoder, error);
}

static void match_positions(Decoder *decoder)
{
    const Row *row = decoder->row;
    guint width = decoder->csv->record->width, field = 0;
    for (guint i = 0; i < row->columns->child_count && field < width; i++)
        if (width == row->columns->child_count || !row->folders[i])
            decoder->field_of_column[i] = (int)field++;
}

static bool begin(void *state, Arena *arena, const SourceFile *file, Lines *lines, GError **error)
{
    Decoder *decoder = state;
    Slot *columns = decoder->row->columns;
    if (!(decoder->csv = csv_file_start(arena, decoder->row->source, file, lines, error)))
        return false;
    decoder->other_count = 0;
    for (guint i = 0; i < columns->child_count; i++)
        decoder->field_of_column[i] = ABSENT;
    if (decoder->csv->is_by_position)
        match_positions(decoder);
    else if (!match_names(decoder, arena, error))
        return false;
    for (guint i = 0; i < columns->child_count; i++)
        if (decoder->field_of_column[i] != ABSENT)
            columns->children[i].spelling = csv_file_spelling(decoder->csv, decoder->field_of_column[i]);
    return true;
}

static bool next(void *state, Record *record, GError **error)
{
    return csv_file_next(((Decoder *)state)->csv, record, error);
}

static inline bool store_field(const Decoder *decoder, Slot *column, idx_t index, guint field, GError **error)
{
    Text value = csv_field_value(decoder->csv, field,
                                 column->type->kind == TYPE_STRING || column->type->kind == TYPE_BINARY);
    if (!value.at) {
        slot_set_null(column, index);
        return true;
    }
    return slot_parse(column, index, value) ||
           row_set_misfit(decoder->row, column, index, csv_record_field(decoder->csv->record, field), error);
}

static bool store(void *state, const Record *record G_GNUC_UNUSED, idx_t index, bool *is_row G_GNUC_UNUSED,
                  GError **error)
{
    Decoder *decoder = state;
    Row *row = decoder->row;
    for (guint i = 0; i < row->columns->child_count; i++) {
        int field = decoder->field_of_column[i];
        if (!(field == ABSENT ? row_set_missing(row, i, index, error)
                              : store_field(decoder, &row->columns->children[i], index, field, error)))
            return false;
    }
    for (guint i = 0; row->rescued && i < decoder->other_count; i++) {
        Text value = csv_file_value(decoder->csv, decoder->other_fields[i]);
        if (value.at)
            row_rescue_text(row, decoder->csv->names->pdata[decoder->other_fields[i]], value);
    }
    return true;
}

/* Whether a value with line breaks may begin in the lines from `start` up to `end`. */
static bool may_leave_quotes_open(const FileSource *source, const SourceFile *file, int64_t start,
                                  int64_t end)
{
    g_autoptr(Arena) arena = arena_new();
    Lines *lines = lines_open(arena, source, file, NULL);
    if (!lines || !lines_narrow(lines, start, end, NULL))
        return true;
    for (Text line; !lines_are_done(lines);)
        if (!lines_next(lines, &line, NULL) || !line.at || csv_has_odd_quotes(&source->csv, line))
            return true;
    return false;
}

static bool begins_with_single_lines(const FileSource *source, const SourceFile *file)
{
    g_autoptr(Arena) arena = arena_new();
    CsvFile *csv = csv_file_open(arena, source, file, NULL);
    for (Record record; csv && csv_file_next_record(csv, &record, NULL);) {
        if (!record.raw.at || record.place.offset > file->start + SPLIT_SAMPLE_BYTES)
            return true;
        if (memchr(record.raw.at, '\n', text_length(record.raw)) ||
            memchr(record.raw.at, '\r', text_length(record.raw)))
            break;
    }
    return false;
}

/* Goes by the first records and the lines before each cut. If a record spreads over two pieces all the same,
 * csv_file_next fails. */
static bool can_split(const FileSource *source, const SourceFile *file)
{
    if (source->multi_line || source->ignore_corrupt_files)
        return source->multi_line == CHOICE_OFF;
    for (int64_t cut = file->start + PIECE_BYTES; cut < file->end; cut += PIECE_BYTES)
        if (may_leave_quotes_open(source, file, cut - CUT_SAMPLE_BYTES, cut))
            return false;
    return begins_with_single_lines(source, file);
}

const Format csv_format = {true, new_decoder, begin, next, store, can_split};
