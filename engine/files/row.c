#include "engine/files/row.h"

#include "base/error.h"
#include "sql/values/calendar.h"

enum { META_PATH, META_NAME, META_SIZE, META_BLOCK_START, META_BLOCK_LENGTH, META_TIME, NS_PER_US = 1000 };

static bool is_hinted(const FileSource *source, const char *name)
{
    FOR_EACH (char, hinted, source->hinted_columns)
        if (name_equal(hinted, name))
            return true;
    return false;
}

Row *row_new(Arena *arena, const FileSource *source)
{
    Row *row = ARENA_NEW(arena, Row);
    *row = (Row){source, slots_new(arena, source->schema)};
    row->folders = arena_alloc(arena, row->columns->child_count * sizeof(FolderValue *));
    row->folder_spelling = spelling_new(arena, &(FileSource){.time_zone = source->time_zone});
    for (guint i = 0; source->is_inferred && i < row->columns->child_count; i++)
        if (!is_hinted(source, row->columns->children[i].name))
            slot_set_inferred(&row->columns->children[i]);
    if (source->rescued_column) {
        row->rescued_column = slots_new(arena, type_simple(TYPE_STRING));
        row->rescued = source->uses_rescued ? text_buffer_new(arena) : NULL;
    }
    if (file_source_has_metadata(source)) {
        const GPtrArray *fields = file_source_columns(arena, source)->fields;
        row->metadata = slots_new(arena, ((Field *)fields->pdata[fields->len - 1])->type);
    }
    return row;
}

void row_begin_chunk(Row *row, duckdb_data_chunk chunk)
{
    guint next = 0;
    for (; next < row->columns->child_count; next++)
        slot_attach(&row->columns->children[next], duckdb_data_chunk_get_vector(chunk, next));
    if (row->rescued_column)
        slot_attach(row->rescued_column, duckdb_data_chunk_get_vector(chunk, next++));
    if (row->metadata)
        slot_attach(row->metadata, duckdb_data_chunk_get_vector(chunk, next));
}

void row_end_chunk(Row *row)
{
    slots_end_chunk(row->columns);
}

void row_begin_file(Row *row, Arena *arena, const SourceFile *file)
{
    row->file = file;
    const GPtrArray *folders = folder_values(arena, row->source, file->path);
    for (guint i = 0; i < row->columns->child_count; i++)
        row->folders[i] = folder_value_find(folders, row->columns->children[i].name);
}

void row_rescue_text(Row *row, const char *name, Text value)
{
    text_append_json(row->rescued, text_of(name));
    g_string_append_c(row->rescued, ':');
    text_append_json(row->rescued, value);
    g_string_append_c(row->rescued, ',');
}

static bool set_misfit(Row *row, Slot *column, idx_t index, Text value, const char *advice, GError **error)
{
    if (!row->rescued || (column->spelling->doubt && column->spelling->is_doubt_general)) {
        g_autofree char *quoted = g_strdup_printf("\"%.*s\"", (int)text_length(value), value.at);
        return slot_refuse(column, text_of(quoted), advice, error);
    }
    column->spelling->doubt = NULL;
    row_rescue_text(row, column->name, value);
    slot_set_null(column, index);
    return true;
}

bool row_set_misfit(Row *row, Slot *column, idx_t index, Text value, GError **error)
{
    return set_misfit(row, column, index, value, NULL, error);
}

bool row_set_missing(Row *row, guint column, idx_t index, GError **error)
{
    const FolderValue *folder = row->folders[column];
    if (!folder || !folder->value) {
        slot_set_null(&row->columns->children[column], index);
        return true;
    }
    Slot slot = row->columns->children[column];
    slot.spelling = row->folder_spelling;
    return slot_parse(&slot, index, text_of(folder->value)) ||
           set_misfit(row, &slot, index, text_of(folder->value),
                      "it comes from the name of the file's folder", error);
}

bool row_finish(Row *row, idx_t index)
{
    if (!row->rescued || !row->rescued->len) {
        if (row->rescued_column)
            slot_set_null(row->rescued_column, index);
        return false;
    }
    g_autofree char *path = g_utf8_make_valid(row->file->path, -1);
    row_rescue_text(row, "_file_path", text_of(path));
    row->rescued->str[row->rescued->len - 1] = '}';
    slot_set_bytes(row->rescued_column, index, text_in(g_string_prepend_c(row->rescued, '{')));
    g_string_truncate(row->rescued, 0);
    return true;
}

void row_discard(Row *row, idx_t index)
{
    slot_clear(row->columns, index);
    if (row->rescued)
        g_string_truncate(row->rescued, 0);
}

static void repeat_text(Slot *slot, idx_t first, idx_t end, const char *text)
{
    slot_set_bytes(slot, first, text_of(text));
    duckdb_string_t *values = slot->values;
    for (idx_t i = first + 1; i < end; i++)
        values[i] = values[first];
}

static void repeat_number(Slot *slot, idx_t first, idx_t end, int64_t number)
{
    for (idx_t i = first; i < end; i++)
        ((int64_t *)slot->values)[i] = number;
}

void row_set_metadata(Row *row, idx_t first, idx_t end)
{
    if (first == end)
        return;
    const SourceFile *file = row->file;
    Slot *fields = row->metadata->children;
    g_autofree char *path = g_utf8_make_valid(file->path, -1);
    repeat_text(&fields[META_PATH], first, end, path);
    repeat_text(&fields[META_NAME], first, end, strrchr(path, '/') + 1);
    repeat_number(&fields[META_SIZE], first, end, file->bytes);
    repeat_number(&fields[META_BLOCK_START], first, end, MIN(file->start, file->end));
    repeat_number(&fields[META_BLOCK_LENGTH], first, end, MAX(file->end - file->start, 0));
    repeat_number(&fields[META_TIME], first, end, floor_divide(file->modified_ns, NS_PER_US));
}
