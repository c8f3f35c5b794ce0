/* The first two arguments are a text and a regular expression. */
#include "engine/functions/scalar.h"
#include "sql/values/regex.h"

typedef struct {
    Call *call;
    Regex *regex;
    Text subject, match;
    size_t from;
} Search;

static void *make_regex(Text pattern, GError **error)
{
    return regex_new(pattern, error);
}

static Search search_start(Call *call)
{
    return (Search){call, call_cached(call, 1, make_regex, (GDestroyNotify)regex_free), call_text(call, 0)};
}

static bool search_next(Search *search)
{
    RegexOutcome outcome =
        search->call->error ? REGEX_NOT_FOUND : regex_next(search->regex, search->subject, &search->from);
    if (outcome == REGEX_TOO_COSTLY)
        call_fail(search->call, "the regular expression %s takes too many steps",
                  call_excerpt(search->call, call_text(search->call, 1)));
    if (outcome == REGEX_FOUND)
        search->match = regex_group(search->regex, search->subject, 0);
    return outcome == REGEX_FOUND;
}

static Text search_group(const Search *search, int group)
{
    if (group >= 0 && group <= regex_group_count(search->regex))
        return regex_group(search->regex, search->subject, group);
    call_fail(search->call, "the regular expression has only %d groups, and no such one",
              regex_group_count(search->regex));
    return text_of("");
}

static int utf16_units(const char *character)
{
    return 1 + ((guchar)*character >= 0xF0);
}

static void count_matches(Call *call)
{
    RESULT(call, int32_t) = 0;
    for (Search search = search_start(call); search_next(&search);)
        RESULT(call, int32_t)++;
}

static void match_position(Call *call)
{
    Search search = search_start(call);
    int32_t position = search_next(&search);
    for (const char *c = search.subject.at; position && c < search.match.at; c = g_utf8_next_char(c))
        position += utf16_units(c);
    RESULT(call, int32_t) = position;
}

static void test(Call *call)
{
    Search search = search_start(call);
    RESULT(call, bool) = search_next(&search);
}

static void extract(Call *call)
{
    Search search = search_start(call);
    return_text(call, search_next(&search) ? search_group(&search, ARGUMENT(call, 2, int32_t)) : text_of(""));
}

static void extract_all(Call *call)
{
    return_list(call);
    for (Search search = search_start(call); search_next(&search);)
        return_item(call, search_group(&search, ARGUMENT(call, 2, int32_t)));
}

/* After a "$": {name}, or as many digits as still make a group's number. Negative if it is neither. */
static int take_group(const Search *search, Text *rest)
{
    const char *close = text_take(rest, '{') ? memchr(rest->at, '}', text_length(*rest)) : NULL;
    if (close) {
        g_autofree char *name = g_strndup(rest->at, close - rest->at);
        rest->at = close + 1;
        return regex_group_named(search->regex, name);
    }
    int group = 0;
    if (!text_take_digits(rest, 1, &group))
        return -1;
    while (rest->at < rest->end && g_ascii_isdigit(*rest->at) &&
           group * 10 + (*rest->at - '0') <= regex_group_count(search->regex))
        group = group * 10 + (*rest->at++ - '0');
    return group;
}

static void append_replacement(const Search *search, Text rest, GString *out)
{
    while (rest.at < rest.end) {
        if (text_take(&rest, '$')) {
            Text group = search_group(search, take_group(search, &rest));
            g_string_append_len(out, group.at, (gssize)text_length(group));
        } else if (text_take(&rest, '\\') && rest.at == rest.end) {
            call_fail(search->call, "a replacement cannot end in a backslash");
        } else {
            g_string_append_c(out, *rest.at++);
        }
    }
}

static void replace(Call *call)
{
    Search search = search_start(call);
    const char *done = search.subject.at;
    /* The search starts at a position, in units of UTF-16, and sees nothing before it. */
    int64_t skipped = ARGUMENT(call, 3, int32_t) - 1;
    for (; skipped > 0 && search.subject.at < search.subject.end;
         search.subject.at = g_utf8_next_char(search.subject.at))
        skipped -= utf16_units(search.subject.at);
    bool is_past_end = search.subject.at == search.subject.end && ARGUMENT(call, 3, int32_t) > 1;
    for (; !is_past_end && search_next(&search); done = search.match.end) {
        g_string_append_len(call->text, done, search.match.at - done);
        append_replacement(&search, call_text(call, 2), call->text);
    }
    g_string_append_len(call->text, done, search.subject.end - done);
    return_buffer(call);
}

static void split(Call *call)
{
    Search search = search_start(call);
    int limit = ARGUMENT(call, 2, int32_t), parts = 1;
    bool by_character = !text_length(call_text(call, 1));
    const char *done = search.subject.at;
    return_list(call);
    while (parts != limit && search_next(&search)) {
        if (search.match.end == search.subject.at || (by_character && search.match.at == search.subject.end))
            continue;
        return_item(call, (Text){done, search.match.at});
        done = search.match.end;
        parts++;
    }
    return_item(call, (Text){done, search.subject.end});
}

const Scalar regex_scalars[] = {
    {"weir_regex_test", "ss>b", test},
    {"weir_regex_extract", "ssi>s", extract},
    {"weir_regex_extract_all", "ssi>S", extract_all},
    {"weir_regex_replace", "sssi>s", replace},
    {"weir_regex_split", "ssi>S", split},
    {"weir_regex_count", "ss>i", count_matches},
    {"weir_regex_position", "ss>i", match_position},
    {NULL},
};
