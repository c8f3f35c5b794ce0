#include "engine/functions/scalar.h"

static int64_t character_count(Text text)
{
    int64_t count = 0;
    for (const char *c = text.at; c < text.end; c++)
        count += (*c & 0xC0) != 0x80;
    return count;
}

static const char *after_characters(Text text, int64_t count)
{
    for (; count > 0 && text_length(text) >= 8 && !word_beyond_ascii(word_at(text.at)); count -= 8)
        text.at += MIN(count, 8);
    for (; count > 0 && text.at < text.end; count--)
        text.at = g_utf8_next_char(text.at);
    return text.at;
}

static const char *find(Text text, Text part)
{
    return memmem(text.at, text_length(text), part.at, text_length(part));
}

static bool is_letter_at(const char *at)
{
    gunichar c = g_utf8_get_char(at);
    return g_unichar_islower(c) || g_unichar_isupper(c) || g_unichar_istitle(c);
}

/* Unicode's full mappings, under which one character may become several. */
static void append_in_case(GString *out, Text text, const char *at, bool upper)
{
    const char *next = g_utf8_next_char(at);
    if (!upper && g_utf8_get_char(at) == 0x3A3) {
        bool ends_word =
            at > text.at && is_letter_at(g_utf8_prev_char(at)) && (next == text.end || !is_letter_at(next));
        g_string_append(out, ends_word ? "ς" : "σ");
        return;
    }
    g_autofree char *mapped = upper ? g_utf8_strup(at, next - at) : g_utf8_strdown(at, next - at);
    g_string_append(out, mapped);
}

static uint64_t change_ascii_case(uint64_t bytes, bool upper)
{
    uint64_t first = upper ? 'a' : 'A';
    uint64_t letters =
        (bytes + EACH_BYTE(0x80 - first)) & ~(bytes + EACH_BYTE(0x80 - first - 26)) & EACH_BYTE(0x80);
    return bytes ^ letters >> 2;
}

/* DuckDB keeps a short string in its 16 bytes, after the length and padded with zeros. Neither is a letter.
 */
static bool change_short_case(Call *call, bool upper)
{
    const duckdb_string_t *string = &ARGUMENT(call, 0, duckdb_string_t);
    uint64_t halves[2];
    memcpy(halves, string, sizeof halves);
    if (!string_is_inlined(string) || word_beyond_ascii(halves[0] | halves[1]))
        return false;
    halves[0] = change_ascii_case(halves[0], upper);
    halves[1] = change_ascii_case(halves[1], upper);
    memcpy(&RESULT(call, duckdb_string_t), halves, sizeof halves);
    return true;
}

static void change_case(Call *call, bool upper)
{
    if (change_short_case(call, upper))
        return;
    Text text = call_text(call, 0);
    const char *c = text.at;
    for (; text.end - c >= 8 && !word_beyond_ascii(word_at(c)); c += 8)
        memcpy(buffer_extend(call->text, 8), &(uint64_t){change_ascii_case(word_at(c), upper)}, 8);
    for (; c < text.end; c = g_utf8_next_char(c))
        if (*c & 0x80)
            append_in_case(call->text, text, c, upper);
        else
            g_string_append_c(call->text, (guchar)(*c - (upper ? 'a' : 'A')) < 26 ? *c ^ 0x20 : *c);
    return_buffer(call);
}

static void lower(Call *call)
{
    change_case(call, false);
}

static void upper(Call *call)
{
    change_case(call, true);
}

static void initcap(Call *call)
{
    Text text = call_text(call, 0);
    for (const char *c = text.at; c < text.end; c = g_utf8_next_char(c))
        if (c == text.at || c[-1] == ' ' || !*c)
            g_string_append_unichar(call->text, *c ? g_unichar_totitle(g_utf8_get_char(c)) : 0);
        else
            append_in_case(call->text, text, c, false);
    return_buffer(call);
}

static void trim(Call *call)
{
    Text text = call_text(call, 0);
    const duckdb_string_t *string = &ARGUMENT(call, 0, duckdb_string_t);
    if (string_is_inlined(string) && text.at < text.end && *text.at != ' ' && text.end[-1] != ' ') {
        RESULT(call, duckdb_string_t) = *string;
        return;
    }
    while (text.at < text.end && text.end[-1] == ' ')
        text.end--;
    while (text_take(&text, ' '))
        continue;
    return_text(call, text);
}

static void substring(Call *call)
{
    Text text = call_text(call, 0);
    int64_t position = ARGUMENT(call, 1, int32_t);
    int64_t start = position > 0 ? position - 1 : position < 0 ? character_count(text) + position : 0;
    text.at = after_characters(text, start);
    return_text(call, (Text){text.at, after_characters(text, ARGUMENT(call, 2, int32_t) + MIN(start, 0))});
}

/* A text, a length, the filling, and whether that goes on the left. */
static void pad(Call *call)
{
    Text text = call_text(call, 0), filling = call_text(call, 2);
    int64_t length = ARGUMENT(call, 1, int32_t), missing = length - character_count(text),
            step = character_count(filling);
    bool on_left = ARGUMENT(call, 3, bool);
    text.end = after_characters(text, length);
    if (!on_left)
        call_append(call, text);
    for (; step && missing > 0; missing -= step)
        call_append(call, (Text){filling.at, after_characters(filling, missing)});
    if (on_left)
        call_append(call, text);
    return_buffer(call);
}

static void reverse(Call *call)
{
    for (Text text = call_text(call, 0); text.at < text.end; text.end = g_utf8_prev_char(text.end))
        call_append(call, (Text){g_utf8_prev_char(text.end), text.end});
    return_buffer(call);
}

static void locate(Call *call)
{
    Text part = call_text(call, 0), text = call_text(call, 1);
    int64_t start = ARGUMENT(call, 2, int32_t);
    const char *found =
        part.at == part.end ? text.at : find((Text){after_characters(text, start - 1), text.end}, part);
    RESULT(call, int32_t) = found && start > 0 ? (int32_t)character_count((Text){text.at, found}) + 1 : 0;
}

static const char *find_separator(Text text, Text separator)
{
    return separator.at < separator.end ? find(text, separator) : NULL;
}

static void split_part(Call *call)
{
    Text text = call_text(call, 0), separator = call_text(call, 1);
    int64_t number = ARGUMENT(call, 2, int32_t);
    const char *found = NULL;
    if (!number)
        call_fail(call, "split_part counts from 1, so there is no part 0");
    if (number < 0) {
        number += 2;
        for (Text rest = text; (found = find_separator(rest, separator));
             rest.at = found + text_length(separator))
            number++;
    }
    for (; (found = find_separator(text, separator)) && number > 1; number--)
        text.at = found + text_length(separator);
    return_text(call, (Text){text.at, number != 1 ? text.at : found ? found : text.end});
}

static void substring_index(Call *call)
{
    Text text = call_text(call, 0), separator = call_text(call, 1);
    int64_t count = separator.at < separator.end ? ARGUMENT(call, 2, int32_t) : 0, left = ABS(count);
    size_t length = text_length(separator);
    for (size_t step = 0; left && step + length <= text_length(text); step++) {
        const char *at = count > 0 ? text.at + step : text.end - length - step;
        if (memcmp(at, separator.at, length) == 0 && !--left)
            text = count > 0 ? (Text){text.at, at} : (Text){at + length, text.end};
    }
    return_text(call, count ? text : text_of(""));
}

/* Leaves out NULLs. */
static void join(Call *call)
{
    duckdb_list_entry list = ARGUMENT(call, 0, duckdb_list_entry);
    duckdb_vector child = duckdb_list_vector_get_child(call->inputs[0].vector);
    const duckdb_string_t *items = duckdb_vector_get_data(child);
    uint64_t *validity = duckdb_vector_get_validity(child);
    Text separator = text_of("");
    for (idx_t i = list.offset; i < list.offset + list.length; i++)
        if (duckdb_validity_row_is_valid(validity, i)) {
            call_append(call, separator);
            call_append(call, string_text(&items[i]));
            separator = call_text(call, 1);
        }
    return_buffer(call);
}

/* The pattern itself, once it is known to escape only what may be escaped. */
static void like_pattern(Call *call)
{
    Text pattern = call_text(call, 0);
    char escape = *call_text(call, 1).at;
    for (const char *c = pattern.at; c < pattern.end; c++)
        if (*c == escape && (++c == pattern.end || (*c != '%' && *c != '_' && *c != escape))) {
            call_fail(call, "in the LIKE pattern %s, the escape character must come before %%, _ or itself",
                      call_excerpt(call, pattern));
            return;
        }
    return_text(call, pattern);
}

static void byte_substring(Call *call)
{
    Text bytes = call_text(call, 0);
    int64_t length = (int64_t)text_length(bytes), position = ARGUMENT(call, 1, int32_t);
    int64_t start = position > 0   ? position - 1
                    : position < 0 ? length + position
                                   : 0,
            end = start + ARGUMENT(call, 2, int32_t);
    /* Spark's 32-bit sums wrap in these two cases. */
    if (position == INT32_MIN && ARGUMENT(call, 2, int32_t) > INT32_MIN)
        end = length;
    else if (end < INT32_MIN)
        call_fail(call, "the position and length of substring overflow an INT");
    start = CLAMP(start, 0, length);
    return_text(call, (Text){bytes.at + start, bytes.at + CLAMP(end, start, length)});
}

const Scalar string_scalars[] = {
    {"weir_lower", "s>s", lower},
    {"weir_upper", "s>s", upper},
    {"weir_initcap", "s>s", initcap},
    {"weir_trim", "s>s", trim},
    {"weir_substring", "sii>s", substring},
    {"weir_pad", "sisb>s", pad},
    {"weir_reverse", "s>s", reverse},
    {"weir_locate", "ssi>i", locate},
    {"weir_split_part", "ssi>s", split_part},
    {"weir_substring_index", "ssi>s", substring_index},
    {"weir_join", "Ss>s", join},
    {"weir_like_pattern", "ss>s", like_pattern},
    {"weir_byte_substring", "yii>y", byte_substring},
    {NULL},
};
