#include "engine/files/csv_layout.h"

#include "base/error.h"
#include "engine/files/slot.h"

enum { SAMPLE_ROWS = 30, SAMPLE_BYTES = 256 * 1024, MAX_NOTE_ROWS = 8, NONE = -1 };

typedef struct {
    FilePlace place;
    guint count, filled;
    guint named;  /* fields that name a column */
    guint values; /* numbers and dates */
    bool follows_gap, is_flawed;
    bool is_remark; /* it starts like "# made by" or "Report:" */
} SampleRow;

/* The first rows that are not empty, as one separator splits them. */
typedef struct {
    const char *separator;
    SampleRow rows[SAMPLE_ROWS];
    int count;
    guint width;
    int agreeing;   /* rows of that width */
    int named_row;  /* a header that the schema vouches for, or NONE */
    int shaped_row; /* the header, going by shape alone */
    bool is_unclear;
} Sample;

typedef struct {
    const FileSource *source;
    const Slot *columns; /* NULL if they are not known, or do not count */
    const guint *widths;
    bool expects_header;
    Lines *lines;
    CsvRecord *csv;
} Search;

static SampleRow describe_row(const Search *search, const Record *record)
{
    SampleRow row = {record->place, .is_flawed = record->flaw != NULL};
    if (row.is_flawed)
        return row;
    row.count = search->csv->count;
    for (guint i = 0; i < row.count; i++) {
        Text field = text_trim(csv_record_field(search->csv, i));
        row.filled += text_length(field) > 0;
        row.is_remark |= !i && text_length(field) > 1 && (*field.at == '#' || field.end[-1] == ':');
        bool is_name = search->columns && text_length(field) && slot_find(search->columns, field);
        row.named += is_name;
        row.values += !is_name && spelling_is_value(field);
    }
    return row;
}

static bool read_rows(const Search *search, Sample *sample, GError **error)
{
    int64_t start = lines_place(search->lines).offset;
    bool follows_gap = false;
    while (sample->count < SAMPLE_ROWS && lines_place(search->lines).offset - start < SAMPLE_BYTES) {
        Record record;
        if (!csv_record_next(search->csv, search->lines, &record, error))
            return false;
        if (!record.raw.at)
            break;
        bool is_gap = !record.flaw && csv_record_is_empty(search->csv);
        if (!is_gap) {
            SampleRow *row = &sample->rows[sample->count++];
            *row = describe_row(search, &record);
            row->follows_gap = follows_gap;
            if (row->named == row->count && row->count > 1)
                break;
        }
        follows_gap = is_gap;
    }
    return true;
}

static void find_width(Sample *sample)
{
    for (int i = 0; i < sample->count; i++) {
        int agreeing = 0;
        for (int other = 0; other < sample->count; other++)
            agreeing += sample->rows[other].count == sample->rows[i].count;
        if (sample->rows[i].count > 1 && agreeing > sample->agreeing) {
            sample->agreeing = agreeing;
            sample->width = sample->rows[i].count;
        }
    }
    sample->width = MAX(sample->width, 1);
}

/* Whether the rows above `header` are a title or notes, and not records. */
static bool has_only_notes_above(const Sample *sample, int header)
{
    const SampleRow *row = &sample->rows[header];
    for (const SampleRow *above = sample->rows; above < row; above++) {
        bool is_narrower = above->filled <= 1 || 2 * above->filled <= row->filled ||
                           (above->filled < row->filled && above->count != row->count);
        bool is_apart = row->follows_gap && header <= MAX_NOTE_ROWS &&
                        (above->filled < row->filled || above->count != row->count);
        if (!is_narrower && !is_apart && !(row->named > 1 && above->filled < row->filled))
            return false;
    }
    return true;
}

static int find_named_row(const Search *search, const Sample *sample)
{
    int best = NONE;
    for (int i = 0; i < sample->count && search->columns; i++) {
        const SampleRow *row = &sample->rows[i];
        guint possible = MIN(row->filled, search->columns->child_count);
        bool is_named =
            2 * row->named > possible &&
            (search->expects_header || (!row->values && (row->named > 1 || (!i && row->filled == 1))));
        if (is_named && (best == NONE || row->named > sample->rows[best].named) &&
            has_only_notes_above(sample, i))
            best = i;
    }
    return best;
}

/* A row that is half empty, above a gap or a full row, holds notes or names groups of columns. */
static bool may_be_header(const Sample *sample, int index)
{
    const SampleRow *row = &sample->rows[index], *next = row + 1;
    bool gives_way = index + 1 < sample->count && (next->follows_gap || next->filled == sample->width);
    return row->count == sample->width && row->filled > 1 && !(gives_way && 2 * row->filled <= sample->width);
}

static void find_shaped_row(Sample *sample)
{
    const SampleRow *rows = sample->rows;
    int header = 0;
    while (header < sample->count && !may_be_header(sample, header))
        header++;
    if (!header || header == sample->count || rows[0].is_flawed || rows[header].values ||
        !has_only_notes_above(sample, header))
        return;
    bool has_values_below = false;
    for (int i = header + 1; i < sample->count; i++)
        has_values_below = has_values_below || rows[i].values;
    if (rows[header].follows_gap || has_values_below ||
        (rows[0].count == sample->width && rows[0].filled == 1 && sample->width > 2))
        sample->shaped_row = header;
    else
        sample->is_unclear = true;
}

static bool take_sample(const Search *search, const char *separator, Sample *sample, GError **error)
{
    *sample = (Sample){separator};
    search->csv->options.separator = separator;
    FilePlace start = lines_place(search->lines);
    lines_hold(search->lines, start);
    bool is_read = read_rows(search, sample, error);
    lines_return_to(search->lines, start);
    lines_release(search->lines);
    find_width(sample);
    sample->named_row = find_named_row(search, sample);
    if (search->expects_header)
        find_shaped_row(sample);
    return is_read;
}

/* How well a separator suits the file. Names count most, then rows of one width, then that width. */
static int64_t score(const Search *search, const Sample *sample)
{
    enum { BITS = 20 };
    if (sample->named_row != NONE)
        return (int64_t)sample->rows[sample->named_row].named << 2 * BITS;
    if (!search->widths[0])
        return sample->rows[sample->shaped_row].count > 1 || sample->is_unclear
                   ? ((int64_t)sample->agreeing << BITS) + sample->width
                   : 0;
    int suited = 0;
    for (int i = 0; i < sample->count; i++)
        suited += sample->rows[i].count == search->widths[0] || sample->rows[i].count == search->widths[1];
    return 2 * suited > sample->count || *sample->separator == ',' ? suited : 0;
}

static guint count_values(const Sample *sample)
{
    guint values = 0;
    for (int i = 0; i < sample->count; i++)
        values += sample->rows[i].values;
    return values;
}

/* Without a header, Ann;1,5 is two fields either way. */
static bool is_rival(const Search *search, const Sample *sample, const Sample *best)
{
    return search->widths[0] > 1 && best->named_row == NONE && score(search, sample) &&
           score(search, sample) == score(search, best) && count_values(sample) >= MAX(count_values(best), 1);
}

static bool choose_sample(const Search *search, const char *stated, Sample *best, GError **error)
{
    static const char *const others[] = {";", "\t", "|"};
    if (!take_sample(search, stated ? stated : ",", best, error))
        return false;
    for (size_t i = 0; !stated && i < G_N_ELEMENTS(others); i++) {
        Text start;
        Sample sample;
        if (!lines_peek(search->lines, 1, &start, error))
            return false;
        if (!memchr(start.at, *others[i], text_length(start)))
            continue;
        if (!take_sample(search, others[i], &sample, error))
            return false;
        bool has_rival = is_rival(search, &sample, best);
        if (has_rival && search->source->csv.decimal_mark != ',')
            return fail(error, WEIR_ERROR_DATA,
                        "the records have as many fields with sep => '%s' as with sep => '%s': set the one "
                        "that is meant",
                        best->separator, *others[i] == '\t' ? "\\t" : others[i]);
        if (has_rival || score(search, &sample) > score(search, best))
            *best = sample;
    }
    return true;
}

/* Excel's first line, such as sep=; */
static bool take_separator_line(Lines *lines, const char **separator, GError **error)
{
    static const char *const known[] = {",", ";", "\t", "|", ":", "^", "~", " "};
    Text start, line;
    if (!lines_peek(lines, sizeof "\"sep=;\"", &start, error))
        return false;
    bool is_quoted = text_take(&start, '"');
    if (!text_take_word(&start, "sep="))
        return true;
    for (size_t i = 0; i < G_N_ELEMENTS(known); i++) {
        Text rest = start;
        if (!text_take_word(&rest, known[i]) || (is_quoted && !text_take(&rest, '"')) ||
            (text_length(rest) && *rest.at != '\r' && *rest.at != '\n'))
            continue;
        *separator = *separator ? *separator : known[i];
        return lines_next(lines, &line, error);
    }
    return true;
}

static bool skip_lines(Lines *lines, int64_t up_to, GError **error)
{
    for (Text line = text_of(""); line.at && lines_place(lines).line < up_to;)
        if (!lines_next(lines, &line, error))
            return false;
    return true;
}

/* Whether what was taken for the header reads like a remark above the true one. */
static bool may_be_remark(const Sample *sample)
{
    const SampleRow *row = &sample->rows[sample->shaped_row], *end = sample->rows + sample->count;
    if (!row->is_remark)
        return false;
    while (row < end && row->is_remark)
        row++;
    return row + 1 < end && !row->values && row[1].values;
}

static bool check_header(const Search *search, const Sample *sample, GError **error)
{
    const CsvOptions *options = &search->source->csv;
    if (sample->is_unclear && !options->skip_rows)
        return fail(
            error, WEIR_ERROR_DATA,
            "the first line may be a title or the header: pass over a title with skipRows, or name the "
            "separator with sep");
    if (!options->header && may_be_remark(sample))
        return fail(
            error, WEIR_ERROR_DATA,
            "the first line may be a remark or the header: pass over remarks with skipRows or comment, or "
            "set header => true");
    return options->header == CHOICE_ON || !sample->rows[sample->shaped_row].values ||
           fail(error, WEIR_ERROR_DATA,
                "the first row holds a number or a date: set header => true if it names the columns, or "
                "header "
                "=> false if it is data");
}

bool csv_layout_find(const FileSource *source, const guint widths[2], Lines *lines, CsvRecord *csv,
                     CsvLayout *layout, GError **error)
{
    const CsvOptions *options = &source->csv;
    g_autoptr(Arena) arena = arena_new();
    Search search = {
        source, source->schema && options->header != CHOICE_OFF ? slots_new(arena, source->schema) : NULL,
        widths, options->header == CHOICE_ON || (options->header == CHOICE_UNSTATED && source->is_inferred),
        lines,  csv};
    const char *stated = options->separator;
    Sample sample;
    csv->options.trim_start = CHOICE_ON;
    csv->reach = source->multi_line == CHOICE_OFF ? 0 : SAMPLE_BYTES;
    if (!take_separator_line(lines, &stated, error) || !skip_lines(lines, options->skip_rows, error) ||
        !choose_sample(&search, stated, &sample, error))
        return false;
    csv->options.trim_start = options->trim_start;
    csv->options.separator = sample.separator;
    csv->reach = csv->reach ? MAX_RECORD_BYTES : 0;
    *layout = (CsvLayout){sample.count && (search.expects_header || sample.named_row != NONE), sample.width};
    if (!layout->has_header)
        return true;
    if (sample.named_row == NONE && !check_header(&search, &sample, error))
        return false;
    int header = sample.named_row != NONE ? sample.named_row : sample.shaped_row;
    return skip_lines(lines, sample.rows[header].place.line, error);
}
