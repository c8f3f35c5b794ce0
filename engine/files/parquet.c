/* Parquet files as rows. Where each column's type holds all the file's values, chunks are passed on whole.
 * Otherwise each row is spelt as JSON and read back, so that its values are checked and rescued one by one.
 */
#include "base/error.h"
#include "engine/files/cell_json.h"
#include "engine/files/format.h"
#include "engine/files/json_row.h"
#include "engine/files/parquet_file.h"

enum { ABSENT = -1 };

typedef struct {
    Row *row;
    JsonRow *json_row;
    Spelling *spelling;
    GString *text;
    /* Of the file at hand: */
    ParquetFile *parquet;
    bool has_chunks;
    int *field_of_column; /* or ABSENT */
    Slot *fields;         /* the file's own */
    idx_t chunk_rows, next_in_chunk;
    int64_t rows;
} Decoder;

static void *new_decoder(Arena *arena, Row *row)
{
    Decoder *decoder = ARENA_NEW(arena, Decoder);
    *decoder = (Decoder){row, json_row_new(arena, row), ARENA_NEW(arena, Spelling), text_buffer_new(arena)};
    decoder->spelling->is_exact = true;
    decoder->field_of_column = arena_alloc(arena, row->columns->child_count * sizeof(int));
    return decoder;
}

static int whole_digits(const Type *type)
{
    static const int digits[] = {
        [TYPE_TINYINT] = 3, [TYPE_SMALLINT] = 5, [TYPE_INT] = 10, [TYPE_BIGINT] = 19};
    return type->kind == TYPE_DECIMAL ? type->precision - type->scale : digits[type->kind];
}

static bool is_timestamp(const Type *type)
{
    return type->kind == TYPE_TIMESTAMP || type->kind == TYPE_TIMESTAMP_NTZ;
}

static bool holds_all(const Type *type, const Type *stored)
{
    if (type_equal(type, stored) || (is_timestamp(type) && is_timestamp(stored)))
        return true;
    if (type->kind == TYPE_DECIMAL && (stored->kind == TYPE_DECIMAL || type_is_integer(stored)))
        return type->scale >= stored->scale && whole_digits(type) >= whole_digits(stored);
    if (type->kind == TYPE_DOUBLE)
        return stored->kind == TYPE_FLOAT || (type_is_integer(stored) && stored->kind != TYPE_BIGINT);
    if (type->kind == TYPE_ARRAY && stored->kind == TYPE_ARRAY)
        return holds_all(type->element, stored->element);
    return type_is_integer(type) && type_is_integer(stored) && type->kind > stored->kind;
}

/* Many programs write every whole number as a BIGINT, or as a DOUBLE if some are missing. */
static bool holds_these(const Decoder *decoder, const Type *type, const Field *field, guint position)
{
    return holds_all(type, field->type) ||
           (decoder->has_chunks && type_is_numeric(type) && type_is_numeric(field->type) &&
            (type_is_integer(type) || type_is_integer(field->type)) &&
            parquet_file_survives_cast(decoder->parquet, position, type));
}

static bool match_columns(Decoder *decoder, const GPtrArray *fields, GError **error)
{
    const Row *row = decoder->row;
    bool has_match = false;
    decoder->has_chunks = true;
    for (guint i = 0; i < row->columns->child_count; i++)
        decoder->field_of_column[i] = ABSENT;
    FOR_EACH (Field, field, fields) {
        const Slot *column = slot_find(row->columns, text_of(field->name));
        int *match = column ? &decoder->field_of_column[column - row->columns->children] : NULL;
        if (column ? *match != ABSENT || !holds_these(decoder, column->type, field, field_index)
                   : row->rescued != NULL)
            decoder->has_chunks = false;
        if (match)
            *match = (int)field_index;
        has_match = has_match || match;
    }
    for (guint i = 0; i < row->columns->child_count; i++) {
        const FolderValue *folder = row->folders[i];
        if (folder && folder->value &&
            !spelling_fits(decoder->spelling, row->columns->children[i].type, text_of(folder->value)))
            decoder->has_chunks = false;
    }
    return has_match || row->rescued ||
           fail(error, WEIR_ERROR_DATA, "none of the file's columns, such as `%s`, is in the schema",
                ((Field *)fields->pdata[0])->name);
}

static bool begin(void *state, Arena *arena, const SourceFile *file, Lines *lines G_GNUC_UNUSED,
                  GError **error)
{
    Decoder *decoder = state;
    Slot *columns = decoder->row->columns;
    if (!(decoder->parquet = parquet_file_open(arena, file, error)))
        return false;
    const Type *stored = parquet_file_type(decoder->parquet);
    if (!match_columns(decoder, stored->fields, error))
        return false;
    decoder->chunk_rows = decoder->next_in_chunk = 0;
    decoder->rows = 0;
    decoder->fields = slots_new(arena, stored);
    slot_set_spelling(columns, decoder->spelling);
    for (guint i = 0; decoder->has_chunks && i < columns->child_count; i++)
        if (decoder->field_of_column[i] != ABSENT)
            parquet_file_select(decoder->parquet, decoder->field_of_column[i], columns->children[i].type);
    for (guint i = 0; !decoder->has_chunks && i < stored->fields->len; i++)
        parquet_file_select(decoder->parquet, i, decoder->fields->children[i].type);
    return true;
}

static bool next_chunk(Decoder *decoder, duckdb_data_chunk *chunk, GError **error)
{
    do {
        if (!parquet_file_next(decoder->parquet, chunk, error))
            return false;
        decoder->chunk_rows = *chunk ? duckdb_data_chunk_get_size(*chunk) : 0;
    } while (*chunk && !decoder->chunk_rows);
    decoder->next_in_chunk = 0;
    return *chunk || parquet_file_check(decoder->parquet, error);
}

static bool next(void *state, Record *record, GError **error)
{
    Decoder *decoder = state;
    *record = (Record){.place = {decoder->rows, decoder->rows}};
    if (decoder->next_in_chunk == decoder->chunk_rows) {
        duckdb_data_chunk chunk = NULL;
        if (!next_chunk(decoder, &chunk, error))
            return false;
        if (!chunk)
            return true;
        for (guint i = 0; i < decoder->fields->child_count; i++)
            slot_attach(&decoder->fields->children[i], duckdb_data_chunk_get_vector(chunk, i));
    }
    cell_append_json(g_string_truncate(decoder->text, 0), decoder->fields, decoder->next_in_chunk++,
                     decoder->row->columns);
    record->raw = text_in(decoder->text);
    decoder->rows++;
    return true;
}

static bool store(void *state, const Record *record, idx_t index, bool *is_row G_GNUC_UNUSED, GError **error)
{
    return json_row_store(((Decoder *)state)->json_row, record->raw, index, error);
}

static bool has_chunks(const void *state)
{
    return ((const Decoder *)state)->has_chunks;
}

static bool take_chunk(void *state, idx_t *count, GError **error)
{
    Decoder *decoder = state;
    Row *row = decoder->row;
    duckdb_data_chunk chunk = NULL;
    if (!next_chunk(decoder, &chunk, error))
        return false;
    for (guint i = 0, selected = 0; chunk && i < row->columns->child_count; i++) {
        if (decoder->field_of_column[i] != ABSENT) {
            slot_share(&row->columns->children[i], duckdb_data_chunk_get_vector(chunk, selected++));
            continue;
        }
        for (idx_t index = 0; index < decoder->chunk_rows; index++)
            if (!row_set_missing(row, i, index, error))
                return false;
    }
    for (*count = 0; *count < decoder->chunk_rows; ++*count)
        row_finish(row, *count);
    return true;
}

const Format parquet_format = {false, new_decoder, begin, next, store, NULL, has_chunks, take_chunk};
