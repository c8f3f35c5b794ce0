#include "cli/rows.h"

#include "cli/terminal.h"

#include <unistd.h>

/* One long value would otherwise pad every row of its column. */
enum { WIDEST_PADDING = 120 };

typedef enum { CELL_TEXT, CELL_NUMBER, CELL_JSON } CellKind;

typedef struct {
    CellKind kind;
    size_t width; /* in a table: of the widest cell so far */
    char *key;    /* in JSON: unique among the columns */
} ResultColumn;

struct RowWriter {
    RowFormat format;
    bool to_terminal, started;
    ResultColumn *columns;
    int column_count;
    cJSON *heading; /* the columns' names, as a row */
    int64_t row_count;
    GString *line, *cell;
};

static CellKind kind_of(const char *type_name)
{
    static const char *const numbers[] = {"BYTE", "SHORT", "INT", "LONG", "FLOAT", "DOUBLE", "DECIMAL", NULL};
    static const char *const json[] = {"BOOLEAN", "ARRAY", "MAP", "STRUCT", NULL};
    return g_strv_contains(numbers, type_name) ? CELL_NUMBER
           : g_strv_contains(json, type_name)  ? CELL_JSON
                                               : CELL_TEXT;
}

/* Readers of JSON keep only one member of a name, so a repeat becomes id_2, id_3 ... */
static char *unique_key(GHashTable *taken, const char *name)
{
    char *key = g_strdup(name);
    for (int suffix = 2; g_hash_table_contains(taken, key); suffix++) {
        g_free(key);
        key = g_strdup_printf("%s_%d", name, suffix);
    }
    g_hash_table_add(taken, key);
    return key;
}

RowWriter *row_writer_new(RowFormat format, const cJSON *columns)
{
    RowWriter *writer = g_new0(RowWriter, 1);
    writer->format = format;
    writer->to_terminal = isatty(STDOUT_FILENO);
    writer->columns = g_new0(ResultColumn, cJSON_GetArraySize(columns));
    writer->heading = cJSON_CreateArray();
    writer->line = g_string_new(NULL);
    writer->cell = g_string_new(NULL);
    g_autoptr(GHashTable) taken = g_hash_table_new(g_str_hash, g_str_equal);
    const cJSON *column = NULL;
    cJSON_ArrayForEach (column, columns) {
        const char *name = json_string(column, "name");
        cJSON_AddItemToArray(writer->heading, cJSON_CreateString(name));
        writer->columns[writer->column_count++] =
            (ResultColumn){.kind = kind_of(json_string(column, "type_name")), .key = unique_key(taken, name)};
    }
    return writer;
}

void row_writer_free(RowWriter *writer)
{
    for (int i = 0; i < writer->column_count; i++)
        g_free(writer->columns[i].key);
    g_free(writer->columns);
    cJSON_Delete(writer->heading);
    g_string_free(writer->line, true);
    g_string_free(writer->cell, true);
    g_free(writer);
}

static void write_line(RowWriter *writer)
{
    (void)fwrite(writer->line->str, 1, writer->line->len, stdout);
    g_string_truncate(writer->line, 0);
}

static void append_repeated(GString *out, char character, size_t count)
{
    size_t start = out->len;
    g_string_set_size(out, start + count);
    memset(out->str + start, character, count);
}

/* Valid until the next. */
static const char *shown(const RowWriter *writer, const char *value)
{
    terminal_escape(g_string_truncate(writer->cell, 0), value ?: "NULL", "");
    return writer->cell->str;
}

static void widen_columns(RowWriter *writer, const cJSON *row)
{
    ResultColumn *column = writer->columns;
    for (const cJSON *cell = row->child; cell; cell = cell->next, column++) {
        size_t width = terminal_width(shown(writer, cell->valuestring));
        column->width = CLAMP(width, column->width, WIDEST_PADDING);
    }
}

static void append_table_row(RowWriter *writer, const cJSON *row)
{
    const ResultColumn *column = writer->columns;
    for (const cJSON *cell = row->child; cell; cell = cell->next, column++) {
        const char *text = shown(writer, cell->valuestring);
        size_t width = terminal_width(text), padding = column->width - MIN(width, column->width);
        size_t before = column->kind == CELL_NUMBER ? padding : 0;
        append_repeated(writer->line, ' ', before);
        g_string_append(writer->line, text);
        if (cell->next)
            append_repeated(writer->line, ' ', padding - before + 2);
    }
    g_string_append_c(writer->line, '\n');
}

static void append_table_rule(RowWriter *writer)
{
    for (int i = 0; i < writer->column_count; i++) {
        append_repeated(writer->line, '-', writer->columns[i].width);
        g_string_append(writer->line, i + 1 < writer->column_count ? "  " : "\n");
    }
}

static void append_csv_field(RowWriter *writer, const char *value)
{
    value = writer->to_terminal ? shown(writer, value) : value;
    size_t plain = strcspn(value, ",\"\r\n" TEXT_NUL);
    if (plain && !value[plain]) {
        g_string_append_len(writer->line, value, (gssize)plain);
        return;
    }
    /* An empty field without quotes is NULL. */
    const char *quote = !*value || strpbrk(value, ",\"\r\n") ? "\"" : "";
    g_string_append(writer->line, quote);
    for (const char *at = value; *at; at++) {
        if (*at == '"')
            g_string_append_c(writer->line, '"');
        bool is_nul = text_starts_with_nul(at);
        g_string_append_c(writer->line, is_nul ? '\0' : *at);
        at += is_nul;
    }
    g_string_append(writer->line, quote);
}

static void append_csv_row(RowWriter *writer, const cJSON *row)
{
    for (const cJSON *cell = row->child; cell; cell = cell->next) {
        if (cJSON_IsString(cell))
            append_csv_field(writer, cell->valuestring);
        g_string_append_c(writer->line, cell->next ? ',' : '\n');
    }
}

static void append_json_string(GString *out, const char *value)
{
    const char *end = value;
    while (*end >= ' ' && *end <= '~' && *end != '"' && *end != '\\')
        end++;
    if (!*end) {
        g_string_append_c(g_string_append_len(g_string_append_c(out, '"'), value, end - value), '"');
        return;
    }
    const cJSON string = {.type = cJSON_String, .valuestring = (char *)value};
    g_autofree char *quoted = json_print(&string);
    terminal_escape(out, quoted, "");
}

static void append_json_value(GString *out, CellKind kind, const char *value)
{
    if (!value)
        g_string_append(out, "null");
    /* JSON has no number for NaN or Infinity, so those stay strings. */
    else if (kind == CELL_JSON || (kind == CELL_NUMBER && g_ascii_isdigit(value[*value == '-'])))
        terminal_escape(out, value, "");
    else
        append_json_string(out, value);
}

static void append_json_row(RowWriter *writer, const cJSON *row)
{
    g_string_append(writer->line, writer->row_count ? ",\n{" : "\n{");
    const ResultColumn *column = writer->columns;
    for (const cJSON *cell = row->child; cell; cell = cell->next, column++) {
        append_json_string(writer->line, column->key);
        g_string_append_c(writer->line, ':');
        append_json_value(writer->line, column->kind, cJSON_GetStringValue(cell));
        if (cell->next)
            g_string_append_c(writer->line, ',');
    }
    g_string_append_c(writer->line, '}');
}

static void (*const append_row[])(RowWriter *, const cJSON *) = {
    [ROWS_TABLE] = append_table_row,
    [ROWS_CSV] = append_csv_row,
    [ROWS_JSON] = append_json_row,
};

static void write_heading(RowWriter *writer)
{
    if (writer->format == ROWS_JSON)
        g_string_append_c(writer->line, '[');
    else
        append_row[writer->format](writer, writer->heading);
    if (writer->format == ROWS_TABLE)
        append_table_rule(writer);
    write_line(writer);
    writer->started = true;
}

void row_writer_add(RowWriter *writer, const cJSON *rows)
{
    const cJSON *row = NULL;
    if (writer->format == ROWS_TABLE) {
        widen_columns(writer, writer->heading);
        cJSON_ArrayForEach (row, rows)
            widen_columns(writer, row);
    }
    if (!writer->started)
        write_heading(writer);
    cJSON_ArrayForEach (row, rows) {
        append_row[writer->format](writer, row);
        write_line(writer);
        writer->row_count++;
    }
}

void row_writer_finish(RowWriter *writer)
{
    if (writer->format == ROWS_JSON) {
        g_string_append(writer->line, writer->row_count ? "\n]\n" : "]\n");
    } else if (writer->format == ROWS_TABLE) {
        g_string_append_c(writer->line, '(');
        append_count(writer->line, writer->row_count);
        g_string_append(writer->line, writer->row_count == 1 ? " row)\n" : " rows)\n");
    }
    write_line(writer);
}
