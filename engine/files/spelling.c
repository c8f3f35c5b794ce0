#include "engine/files/spelling.h"

#include "sql/values/calendar.h"

static TimePattern *own_pattern(Arena *arena, const char *written)
{
    TimePattern *pattern = written ? time_pattern_new(text_of(written), true, NULL) : NULL;
    return arena_own(arena, pattern, (GDestroyNotify)time_pattern_free);
}

Spelling *spelling_new(Arena *arena, const FileSource *source)
{
    Spelling *spelling = ARENA_NEW(arena, Spelling);
    *spelling = (Spelling){
        own_pattern(arena, source->date_format), own_pattern(arena, source->timestamp_format),
        source->time_zone ? zone_find(text_of(source->time_zone)) : NULL, .mark = source->csv.decimal_mark};
    return spelling;
}

/* Moves past what may stand between thousands where `mark` is the decimal mark, and returns its place in the
 * list, from 1. */
static size_t take_group_mark(Text *text, char mark)
{
    const char *const marks[] = {mark == '.' ? "," : ".", " ", "\u00A0", "\u202F", "'", "\u2019"};
    for (size_t i = 0; i < G_N_ELEMENTS(marks); i++)
        if (text_take_word(text, marks[i]))
            return i + 1;
    return 0;
}

/* Rules out most words and times quickly. */
static bool may_be_number(Text text)
{
    return text_length(text) && !g_ascii_isalpha(*text.at) && !memchr(text.at, ':', text_length(text));
}

static bool is_network_address(Text text)
{
    enum { PARTS = 4, LARGEST = 255 };
    for (int i = 0, part = 0; i < PARTS; i++)
        if ((i && !text_take(&text, '.')) || !text_take_digits(&text, 3, &part) || part > LARGEST)
            return false;
    return !text_length(text);
}

static char *put(char *out, Text text)
{
    return mempcpy(out, text.at, text_length(text));
}

/* Writes the number as it would be without groups and with a point, or returns false if it is none. */
static bool respell(Text text, char mark, char out[MAX_NUMBER_BYTES])
{
    if (text_length(text) >= MAX_NUMBER_BYTES || !may_be_number(text) || is_network_address(text))
        return false;
    if (text_take(&text, '-') || text_take_word(&text, "\u2212"))
        *out++ = '-';
    else
        text_take(&text, '+');
    Text lead = text_take_all_digits(&text);
    out = put(out, lead);
    for (size_t first = take_group_mark(&text, mark), next = first; next;
         next = take_group_mark(&text, mark)) {
        Text group = text_take_all_digits(&text);
        if (next != first || text_length(group) != 3 || !text_length(lead) || text_length(lead) > 3 ||
            *lead.at == '0')
            return false;
        out = put(out, group);
    }
    size_t digits = text_length(lead);
    if (text_take(&text, mark)) {
        Text fraction = text_take_all_digits(&text);
        if (!text_length(fraction))
            return false;
        digits += text_length(fraction);
        *out++ = '.';
        out = put(out, fraction);
    }
    *put(out, text) = '\0';
    if (!text_take_word(&text, "e"))
        return digits && !text_length(text);
    if (!text_take(&text, '-'))
        text_take(&text, '+');
    return digits && text_length(text_take_all_digits(&text)) && !text_length(text);
}

static void note_in(Evidence *evidence, Text value)
{
    char as_point[MAX_NUMBER_BYTES], as_comma[MAX_NUMBER_BYTES];
    bool has_point = respell(value, '.', as_point), has_comma = respell(value, ',', as_comma);
    evidence->point += has_point && !has_comma;
    evidence->comma += has_comma && !has_point;
    evidence->either_mark += has_point && has_comma && !g_str_equal(as_point, as_comma);
    Moment moment;
    if (has_point || has_comma)
        return;
    if (moment_read(value, ORDER_UNKNOWN, &moment)) {
        evidence->plain_dates++;
        return;
    }
    bool is_day_first = moment_read(value, ORDER_DAY_FIRST, &moment);
    bool is_month_first = moment_read(value, ORDER_MONTH_FIRST, &moment);
    evidence->day_first += is_day_first && !is_month_first;
    evidence->month_first += is_month_first && !is_day_first;
    evidence->either_order += is_day_first && is_month_first;
}

void spelling_note(Spelling *spelling, Text value)
{
    note_in(&spelling->own, text_trim(value));
    if (spelling->of_file)
        note_in(spelling->of_file, text_trim(value));
}

static void survey(Spelling *spelling)
{
    if (spelling->survey)
        spelling->survey(spelling->file);
}

static bool doubt(Spelling *spelling, bool is_general, const char *remedy)
{
    spelling->doubt = remedy;
    spelling->is_doubt_general = is_general;
    return false;
}

/* The mark that most of the column's values show; or else the only one that the file's show; or else 0. */
static char find_mark(Spelling *spelling)
{
    survey(spelling);
    const Evidence *own = &spelling->own, *file = spelling->of_file;
    if (own->point || own->comma)
        return own->comma > own->point ? ',' : '.';
    if (!file || !file->point == !file->comma)
        return 0;
    /* Between commas, another column's "1,2" may as well be a list. */
    return file->point ? '.' : spelling->separator == ',' ? 0 : ',';
}

bool spelling_plain_number(Spelling *spelling, Text *text)
{
    char as_comma[MAX_NUMBER_BYTES];
    if (text_is_special_number(*text))
        return true;
    bool has_point = spelling->mark != ',' && respell(*text, '.', spelling->number);
    bool has_comma = spelling->mark != '.' && respell(*text, ',', as_comma);
    if (!has_point && !has_comma)
        return false;
    if (!spelling->mark)
        spelling->mark = find_mark(spelling);
    if (spelling->mark == ',' ? !has_comma : spelling->mark == '.' && !has_point)
        return false;
    /* A plain number stands for itself, but for files with semicolons, which come from lands of commas. */
    bool is_plain = has_point && text_is(*text, spelling->number) && spelling->separator != ';' &&
                    !(spelling->of_file && spelling->of_file->comma);
    if (!spelling->mark && has_point && has_comma && !is_plain && !g_str_equal(spelling->number, as_comma))
        return doubt(spelling, spelling->own.either_mark > 1,
                     "set decimalSeparator => '.' or decimalSeparator => ','");
    if (spelling->mark == ',' || !has_point)
        g_strlcpy(spelling->number, as_comma, sizeof spelling->number);
    *text = text_of(spelling->number);
    return true;
}

static DateOrder order_shown(const Evidence *evidence)
{
    if (!evidence->day_first == !evidence->month_first)
        return ORDER_UNKNOWN;
    return evidence->day_first ? ORDER_DAY_FIRST : ORDER_MONTH_FIRST;
}

static bool read_year_last(Spelling *spelling, TypeKind kind, Text text, Moment *moment)
{
    if (!moment_read(text, ORDER_DAY_FIRST, moment) && !moment_read(text, ORDER_MONTH_FIRST, moment))
        return false;
    survey(spelling);
    const Evidence *own = &spelling->own;
    DateOrder order =
        order_shown(own->day_first || own->month_first || !spelling->of_file ? own : spelling->of_file);
    if (order != ORDER_UNKNOWN)
        return moment_read(text, order, moment);
    return doubt(
        spelling, !own->plain_dates && own->either_order + own->day_first + own->month_first > 1,
        kind == TYPE_DATE
            ? "set dateFormat, such as dateFormat => 'd/M/yyyy' or 'M/d/yyyy'"
            : "set timestampFormat, such as timestampFormat => 'd/M/yyyy H:mm:ss' or 'M/d/yyyy H:mm:ss'");
}

bool spelling_read_moment(Spelling *spelling, TypeKind kind, Text text, int64_t *value)
{
    GTimeZone *zone = kind == TYPE_TIMESTAMP ? spelling->zone : NULL;
    const TimePattern *pattern = kind == TYPE_DATE ? spelling->date_pattern : spelling->timestamp_pattern;
    if (pattern) {
        bool fits = time_pattern_parse(pattern, zone, text, value);
        *value = kind == TYPE_DATE ? floor_divide(*value, G_TIME_SPAN_DAY) : *value;
        return fits;
    }
    Moment moment;
    if (!moment_read(text, ORDER_UNKNOWN, &moment) && !read_year_last(spelling, kind, text, &moment))
        return false;
    if (kind == TYPE_DATE) {
        *value = moment.days;
        return !spelling->is_exact || !moment.time_us;
    }
    int64_t local = moment.days * G_TIME_SPAN_DAY + moment.time_us;
    *value = zone && !moment.has_zone ? zone_to_utc(zone, local) : local - moment.zone_us;
    return !moment.has_zone || kind == TYPE_TIMESTAMP;
}

bool spelling_is_value(Text text)
{
    char number[MAX_NUMBER_BYTES];
    Moment moment;
    text = text_trim(text);
    return respell(text, '.', number) || respell(text, ',', number) ||
           moment_read(text, ORDER_DAY_FIRST, &moment) || moment_read(text, ORDER_MONTH_FIRST, &moment);
}
