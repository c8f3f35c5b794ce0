#include "sql/values/regex.h"

#include "base/error.h"

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

enum { MOST_STACK_BYTES = 8 * 1024 * 1024 };

struct Regex {
    pcre2_code *code;
    pcre2_match_data *match;
    pcre2_match_context *context;
    pcre2_jit_stack *stack;
    int group_count;
};

/* Java's \p{Alpha} and its kin, which cover ASCII only. */
static bool translate_property(Text *pattern, bool in_class, GString *out)
{
    static const char *const names[] = {"Lower", "Upper", "ASCII", "Alpha", "Digit",  "Alnum", "Punct",
                                        "Graph", "Print", "Blank", "Cntrl", "XDigit", "Space"};
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        Text rest = *pattern;
        if (!text_take_word(&rest, "\\p{") || !text_take_word(&rest, names[i]) || !text_take(&rest, '}'))
            continue;
        g_autofree char *lower = g_ascii_strdown(names[i], -1);
        g_string_append_printf(out, in_class ? "[:%s%s:]" : "[[:%s%s:]]", pattern->at[1] == 'P' ? "^" : "",
                               lower);
        *pattern = rest;
        return true;
    }
    return false;
}

static void translate_escape(Text *pattern, bool in_class, GString *out)
{
    size_t length = MIN(text_length(*pattern), 2);
    char letter = pattern->at[length - 1];
    if (translate_property(pattern, in_class, out))
        return;
    if (letter == 'u' && text_length(*pattern) >= strlen("\\u0000")) {
        g_string_append_printf(out, "\\x{%.4s}", pattern->at + 2);
        pattern->at += strlen("\\u0000");
        return;
    }
    if (letter == 'Q') {
        const char *end = memmem(pattern->at, text_length(*pattern), "\\E", 2);
        length = (end ? end : pattern->end) - pattern->at;
    }
    g_string_append_len(out, pattern->at, (gssize)length);
    pattern->at += length;
}

typedef struct {
    bool ignores_case, unicode_case, has_cased_letter;
} Casing;

/* After "(?". PCRE always ignores case as Java does under "u", and means something else by "U". */
static bool translate_flags(Text *pattern, Casing *casing, GString *out)
{
    for (; pattern->at < pattern->end && (g_ascii_isalpha(*pattern->at) || *pattern->at == '-');
         pattern->at++) {
        if (!strchr("imsxu-", *pattern->at))
            return false;
        casing->ignores_case |= *pattern->at == 'i';
        casing->unicode_case |= *pattern->at == 'u';
        if (*pattern->at != 'u')
            g_string_append_c(out, *pattern->at);
    }
    return true;
}

/* After "[", up to and with the "]". False for a class within it, which PCRE would read as something else. */
static bool translate_class(Text *pattern, GString *out)
{
    if (text_take(pattern, '^'))
        g_string_append_c(out, '^');
    for (const char *start = pattern->at; pattern->at < pattern->end;) {
        if (*pattern->at == '\\') {
            translate_escape(pattern, true, out);
            /* PCRE takes a hyphen after \w or \d for a broken range. */
            if (out->str[out->len - 2] == '\\' && strchr("wWdDsS", out->str[out->len - 1]) &&
                text_take(pattern, '-'))
                g_string_append(out, "\\-");
            continue;
        }
        char c = *pattern->at++;
        if (c == '[' || (c == '&' && text_take(pattern, '&')))
            return false;
        g_string_append_c(out, c);
        if (c == ']' && pattern->at - 1 > start)
            break;
    }
    return true;
}

/* Appends PCRE's spelling, or returns why there is none. */
static const char *translate(Text pattern, GString *out)
{
    Casing casing = {false};
    for (const char *c = pattern.at; c < pattern.end; c = g_utf8_next_char(c)) {
        gunichar letter = g_utf8_get_char(c);
        casing.has_cased_letter |= letter > 0x7F && g_unichar_tolower(letter) != g_unichar_toupper(letter);
    }
    while (pattern.at < pattern.end) {
        if (*pattern.at == '\\') {
            translate_escape(&pattern, false, out);
            continue;
        }
        char c = *pattern.at++;
        g_string_append_c(out, c);
        if (c == '[' && !translate_class(&pattern, out))
            return "a character class inside another is not supported";
        if (c == '(' && text_take(&pattern, '?') &&
            !translate_flags(&pattern, &casing, g_string_append_c(out, '?')))
            return "only the flags i, m, s, u and x are supported";
    }
    if (casing.ignores_case && !casing.unicode_case && casing.has_cased_letter)
        return "(?i) ignores the case of ASCII letters only; write (?iu)";
    return NULL;
}

Regex *regex_new(Text pattern, GError **error)
{
    g_autoptr(GString) translated = g_string_new("(*ANYCRLF)");
    g_autoptr(Regex) regex = g_new0(Regex, 1);
    const char *unsupported = translate(pattern, translated);
    PCRE2_UCHAR why[128];
    int code = 0;
    PCRE2_SIZE offset = 0;
    if (!unsupported)
        regex->code = pcre2_compile((PCRE2_SPTR)translated->str, translated->len,
                                    PCRE2_UTF | PCRE2_NEVER_BACKSLASH_C, &code, &offset, NULL);
    if (!regex->code) {
        if (code)
            pcre2_get_error_message(code, why, sizeof why);
        fail(error, WEIR_ERROR_INVALID, "the regular expression '%.*s' is not valid: %s",
             (int)text_length(pattern), pattern.at, unsupported ? unsupported : (char *)why);
        return NULL;
    }
    pcre2_jit_compile(regex->code, PCRE2_JIT_COMPLETE);
    regex->match = pcre2_match_data_create_from_pattern(regex->code, NULL);
    regex->group_count = (int)pcre2_get_ovector_count(regex->match) - 1;
    regex->context = pcre2_match_context_create(NULL);
    return g_steal_pointer(&regex);
}

void regex_free(Regex *regex)
{
    if (!regex)
        return;
    pcre2_jit_stack_free(regex->stack);
    pcre2_match_context_free(regex->context);
    pcre2_match_data_free(regex->match);
    pcre2_code_free(regex->code);
    g_free(regex);
}

RegexOutcome regex_next(Regex *regex, Text subject, size_t *from)
{
    size_t length = text_length(subject);
    if (*from > length)
        return REGEX_NOT_FOUND;
    int outcome = pcre2_match(regex->code, (PCRE2_SPTR)subject.at, length, *from, PCRE2_NO_UTF_CHECK,
                              regex->match, regex->context);
    if (outcome == PCRE2_ERROR_JIT_STACKLIMIT && !regex->stack) {
        regex->stack = pcre2_jit_stack_create(1, MOST_STACK_BYTES, NULL);
        pcre2_jit_stack_assign(regex->context, NULL, regex->stack);
        return regex->stack ? regex_next(regex, subject, from) : REGEX_TOO_COSTLY;
    }
    if (outcome < 0)
        return outcome == PCRE2_ERROR_NOMATCH ? REGEX_NOT_FOUND : REGEX_TOO_COSTLY;
    Text match = regex_group(regex, subject, 0);
    *from = match.end - subject.at;
    if (match.at == match.end)
        *from += *from < length ? (size_t)(g_utf8_next_char(match.end) - match.end) : 1;
    return REGEX_FOUND;
}

int regex_group_count(const Regex *regex)
{
    return regex->group_count;
}

int regex_group_named(const Regex *regex, const char *name)
{
    return pcre2_substring_number_from_name(regex->code, (PCRE2_SPTR)name);
}

Text regex_group(const Regex *regex, Text subject, int group)
{
    const PCRE2_SIZE *span = pcre2_get_ovector_pointer(regex->match) + (size_t)2 * group;
    return span[0] == PCRE2_UNSET ? (Text){subject.at, subject.at}
                                  : (Text){subject.at + span[0], subject.at + span[1]};
}
