/* Each line, or each whole file, as one value. */
#include "base/error.h"
#include "engine/files/format.h"

typedef struct {
    Row *row;
    Spelling *spelling;
    Lines *lines;
} Decoder;

static void *new_decoder(Arena *arena, Row *row)
{
    Decoder *decoder = ARENA_NEW(arena, Decoder);
    *decoder = (Decoder){row, spelling_new(arena, row->source)};
    return decoder;
}

static bool begin(void *state, Arena *arena G_GNUC_UNUSED, const SourceFile *file G_GNUC_UNUSED, Lines *lines,
                  GError **error G_GNUC_UNUSED)
{
    Decoder *decoder = state;
    decoder->lines = lines;
    slot_set_spelling(decoder->row->columns, decoder->spelling);
    return true;
}

static bool next(void *state, Record *record, GError **error)
{
    Decoder *decoder = state;
    *record = (Record){.place = lines_place(decoder->lines)};
    if (!decoder->row->source->whole_text)
        return lines_are_done(decoder->lines) || lines_next(decoder->lines, &record->raw, error);
    Text all;
    if (!lines_peek(decoder->lines, SIZE_MAX, &all, error))
        return false;
    if (text_length(all))
        record->raw = lines_take(decoder->lines, text_length(all));
    return true;
}

static bool store(void *state, const Record *record, idx_t index, bool *is_row G_GNUC_UNUSED, GError **error)
{
    Row *row = ((Decoder *)state)->row;
    if (!text_check_encoding(record->raw, error))
        return false;
    slot_set_bytes(&row->columns->children[0], index, record->raw);
    for (guint i = 1; i < row->columns->child_count; i++)
        if (!row_set_missing(row, i, index, error))
            return false;
    return true;
}

static bool can_split(const FileSource *source, const SourceFile *file G_GNUC_UNUSED)
{
    return !source->whole_text;
}

const Format text_format = {true, new_decoder, begin, next, store, can_split};
