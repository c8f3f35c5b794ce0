#include "engine/files/format.h"

#include "base/error.h"

const Format *format_of(FileFormat format)
{
    static const Format *const formats[] = {[FORMAT_JSON] = &json_format,
                                            [FORMAT_CSV] = &csv_format,
                                            [FORMAT_PARQUET] = &parquet_format,
                                            [FORMAT_TEXT] = &text_format};
    return formats[format];
}

/* The last ending that tells a format counts, as in a.json.gz or a.csv.1. */
static FileFormat format_by_name(const char *path)
{
    static const struct {
        const char *ending;
        FileFormat format;
    } endings[] = {
        {"json", FORMAT_JSON}, {"jsonl", FORMAT_JSON}, {"ndjson", FORMAT_JSON},
        {"csv", FORMAT_CSV},   {"tsv", FORMAT_CSV},    {"parquet", FORMAT_PARQUET},
    };
    g_auto(GStrv) parts = g_strsplit(strrchr(path, '/') + 1, ".", -1);
    for (guint part = g_strv_length(parts); part-- > 1;)
        for (size_t i = 0; i < G_N_ELEMENTS(endings); i++)
            if (g_ascii_strcasecmp(parts[part], endings[i].ending) == 0)
                return endings[i].format;
    return FORMAT_UNSTATED;
}

static bool find_by_content(const FileSource *source, const SourceFile *file, FileFormat *format,
                            GError **error)
{
    char magic[4] = "";
    size_t got = 0;
    g_autoptr(Bytes) bytes = bytes_open(file, error);
    if (!bytes || !bytes_read(bytes, magic, sizeof magic, &got, error))
        return false;
    *format = FORMAT_PARQUET;
    if (memcmp(magic, "PAR1", sizeof magic) == 0)
        return true;
    g_autoptr(Arena) arena = arena_new();
    Lines *lines = lines_open(arena, source, file, error);
    Text start;
    if (!lines || !lines_peek(lines, 1, &start, error))
        return false;
    *format = FORMAT_JSON;
    start = text_trimmed(start);
    if (text_take(&start, '['))
        start = text_trimmed(start);
    return !text_length(start) || *start.at == '{' ||
           fail(error, WEIR_ERROR_DATA,
                "neither its name nor its start tells the file's format: set format => 'csv', 'json', "
                "'parquet' or "
                "'text', or leave the file out with pathGlobFilter");
}

bool file_format_find(const FileSource *source, const SourceFile *file, FileFormat *format, GError **error)
{
    *format = source->format ? source->format : format_by_name(file->path);
    return *format || find_by_content(source, file, format, error);
}
