/* Rows of a CSV file that speak of its records and are none: totals below them, and units or names above. */
#include <math.h>

#include "base/error.h"
#include "engine/files/csv_file.h"

enum {
    SAMPLE_ROWS = 30,
    /* Checking a total takes a pass over all above it, so a split file has only its two ends checked. */
    HEAD_BYTES = 4 * 1024 * 1024,
    FOOT_BYTES = 4 * 1024,
};

typedef struct {
    double whole, section; /* from the top, and from the last total */
    bool has_values, has_text;
} Sum;

/* A second reader, which follows the first only as far as a row that may be a total. */
struct Tally {
    CsvFile *csv;
    Sum *sums;
    int64_t rows;
    guint last_filled; /* fields of the last record that was added */
};

static Text field_of(const CsvFile *csv, guint field)
{
    return text_trim(csv_record_field(csv->record, field));
}

static bool is_among(Text text, const char *const *words)
{
    for (size_t length = text_length(text); *words; words++)
        if (strlen(*words) == length && g_ascii_strncasecmp(text.at, *words, length) == 0)
            return true;
    return false;
}

static bool is_total_word(Text word)
{
    static const char *const words[] = {
        "total",       "totals",        "totale",         "totaal", "totalt", "subtotal",
        "sum",         "summe",         "summa",          "somme",  "gesamt", "ergebnis",
        "gesamtsumme", "zwischensumme", "gesamtergebnis", NULL};
    return text_length(word) >= 3 && strchr("tsge", g_ascii_tolower(*word.at)) && is_among(word, words);
}

/* As in "Total:", "Total 2026" and "North Total". */
static bool is_total_label(Text text)
{
    if (is_digit(*text.at))
        return false;
    text.end -= text.end[-1] == ':';
    Text first = {text.at, text.at}, last = {text.end, text.end};
    while (first.end < text.end && *first.end != ' ')
        first.end++;
    if (first.end == text.end)
        return is_total_word(first);
    while (last.at[-1] != ' ')
        last.at--;
    return is_total_word(first) || is_total_word(last);
}

/* Whether the record's first field that is not empty names a total. */
static bool find_label(const CsvFile *csv, guint *label)
{
    for (*label = 0; *label < csv->record->count; ++*label) {
        Text text = field_of(csv, *label);
        if (text_length(text))
            return is_total_label(text);
    }
    return false;
}

/* `slack` is how far rounding to its decimals may have moved it. */
static bool read_number(CsvFile *csv, guint field, double *number, double *slack)
{
    Text text = field_of(csv, field);
    if (text_is_special_number(text) || !spelling_plain_number(csv_file_spelling(csv, field), &text))
        return false;
    const char *point = strchr(text.at, '.');
    *number = g_ascii_strtod(text.at, NULL);
    *slack = point ? pow(10, -(double)(text.end - point - 1)) : 0;
    return true;
}

static bool comes_to(double sum, double number, double slack)
{
    return fabs(sum - number) <= MIN(slack, fabs(number) / 100) + fabs(number) * 1e-12;
}

/* The label alone proves nothing, since Total is also a company. */
static bool is_total(const Tally *tally)
{
    guint label = 0, filled = 0, numbers = 0, sums = 0;
    if (!find_label(tally->csv, &label))
        return false;
    for (guint i = label; i < tally->csv->record->count; i++) {
        double number = 0, slack = 0;
        filled += text_length(field_of(tally->csv, i)) > 0;
        if (!read_number(tally->csv, i, &number, &slack) || number == 0)
            continue;
        numbers++;
        sums +=
            comes_to(tally->sums[i].whole, number, slack) || comes_to(tally->sums[i].section, number, slack);
    }
    if (filled < tally->last_filled || (tally->sums[label].has_values && !tally->sums[label].has_text))
        return sums > 0;
    return tally->rows > 1 && 2 * sums > numbers && 2 * numbers >= filled;
}

static void add_record(Tally *tally)
{
    tally->rows++;
    tally->last_filled = 0;
    for (guint i = 0; i < tally->csv->record->count; i++) {
        Sum *sum = &tally->sums[i];
        Text text = field_of(tally->csv, i);
        double number = 0, slack = 0;
        if (!text_length(text))
            continue;
        tally->last_filled++;
        if (read_number(tally->csv, i, &number, &slack) || (!sum->has_text && spelling_is_value(text)))
            sum->has_values = true;
        else
            sum->has_text = true;
        sum->whole += number;
        sum->section += number;
    }
}

/* Whether the record at `offset` is a total of those above it. */
static bool tally_up_to(CsvFile *csv, int64_t offset)
{
    if (!csv->tally) {
        csv->tally = ARENA_NEW(csv->arena, Tally);
        *csv->tally = (Tally){csv_file_open_again(csv->arena, csv),
                              arena_alloc(csv->arena, csv->record->width * sizeof(Sum))};
    }
    Tally *tally = csv->tally;
    for (Record record; tally->csv && csv_file_next_record(tally->csv, &record, NULL) && record.raw.at;) {
        bool is_sum = !record.flaw && is_total(tally);
        for (guint i = 0; is_sum && i < csv->record->width; i++)
            tally->sums[i].section = 0;
        if (!is_sum && !record.flaw)
            add_record(tally);
        if (record.place.offset >= offset)
            return is_sum && record.place.offset == offset;
    }
    return false;
}

static bool is_total_row(CsvFile *csv, int64_t offset)
{
    guint label = 0;
    return find_label(csv, &label) &&
           (offset < HEAD_BYTES || offset > csv->file->end - FOOT_BYTES || !lines_are_plain(csv->lines)) &&
           tally_up_to(csv, offset);
}

static bool stands_for_null(const CsvFile *csv, Text text)
{
    static const char *const words[] = {"",    "-",    "?",    "na",      "n/a",     "#n/a", "nan",
                                        "\\N", "null", "none", "unknown", "missing", NULL};
    return is_among(text, words) || text_is(text, csv->source->csv.null_value);
}

static guint count_digits(Text text)
{
    guint digits = 0;
    for (; text.at < text.end; text.at++)
        digits += is_digit(*text.at);
    return digits;
}

/* Of the file's first record, which is at hand. */
typedef struct {
    guint words;    /* fields with text */
    guint captions; /* those of them that stand above nothing but numbers and dates */
} FirstRow;

static FirstRow describe_first_row(const CsvFile *csv)
{
    guint width = csv->record->width;
    FirstRow row = {0};
    for (guint i = 0; i < width; i++)
        if (spelling_is_value(field_of(csv, i)) || text_is_special_number(field_of(csv, i)))
            return row;
    g_autoptr(Arena) arena = arena_new();
    CsvFile *again = csv_file_open_again(arena, csv);
    Sum *below = arena_alloc(arena, width * sizeof *below);
    Record record;
    for (int n = 0; again && n < SAMPLE_ROWS && csv_file_next_record(again, &record, NULL) && record.raw.at;
         n++) {
        guint label = 0;
        for (guint i = 0; n && !record.flaw && !find_label(again, &label) && i < width; i++)
            if (spelling_is_value(field_of(again, i)))
                below[i].has_values = true;
            else if (!stands_for_null(csv, field_of(again, i)))
                below[i].has_text = true;
    }
    for (guint i = 0; i < width; i++) {
        Text text = field_of(csv, i);
        if (stands_for_null(csv, text))
            continue;
        row.words++;
        row.captions += below[i].has_values && !below[i].has_text && count_digits(text) <= 1;
    }
    return row;
}

static bool check_first_row(const CsvFile *csv, Record *record, GError **error)
{
    const CsvOptions *options = &csv->source->csv;
    bool may_be_header = csv->is_by_position && !options->header && !options->by_position;
    bool may_be_units = csv->written_names && !options->keep_summary_rows;
    if (csv->record->width < 2 || !(may_be_header || may_be_units))
        return true;
    FirstRow row = describe_first_row(csv);
    if (may_be_units && 2 * row.captions > row.words)
        record->flaw =
            "the row under the header holds units or labels, where the others have numbers or dates "
            "(keepSummaryRows => true reads it as a record)";
    return !may_be_header || !row.captions || row.words < csv->record->width ||
           fail(error, WEIR_ERROR_DATA,
                "the first row looks like a header, but its names are not the schema's: name the columns as "
                "it "
                "does, take them by position with header => true and enforceSchema => true, or set header => "
                "false if it is data");
}

bool csv_file_next(CsvFile *csv, Record *record, GError **error)
{
    if (!csv_file_next_record(csv, record, error))
        return false;
    bool is_first = !csv->has_records && !lines_origin(csv->lines);
    csv->has_records = true;
    if (!record->raw.at || record->flaw)
        return true;
    if (is_first)
        return check_first_row(csv, record, error);
    if (!csv->source->csv.keep_summary_rows && is_total_row(csv, record->place.offset))
        record->flaw = "the row is a total of those above it (keepSummaryRows => true reads it as a record)";
    return true;
}
