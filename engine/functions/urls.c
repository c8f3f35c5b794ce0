/* URLs as java.net.URI reads them, which GLib's parser does not: it follows a later standard. */
#include "engine/functions/scalar.h"

/* A part that is absent starts at NULL. */
typedef struct {
    Text scheme, authority, user, host, path, query, fragment;
} Url;

static bool is_one_of(char c, const char *characters)
{
    return c && strchr(characters, c);
}

static Text take_until(Text *rest, const char *stops)
{
    const char *start = rest->at;
    while (rest->at < rest->end && !is_one_of(*rest->at, stops))
        rest->at++;
    return (Text){start, rest->at};
}

static bool starts_with_escape(Text text)
{
    return text_take(&text, '%') && text_length(text) >= 2 && g_ascii_isxdigit(text.at[0]) &&
           g_ascii_isxdigit(text.at[1]);
}

/* Whether it holds only what every part may hold, and `marks`. */
static bool holds_only(Text text, const char *marks)
{
    for (; text.at < text.end; text.at = g_utf8_next_char(text.at)) {
        gunichar c = g_utf8_get_char(text.at);
        if (c > 0x7F ? g_unichar_iscntrl(c) || g_unichar_isspace(c)
                     : !g_ascii_isalnum(c) && !is_one_of(*text.at, "_-!.~'()*;:&=+$,") &&
                           !is_one_of(*text.at, marks) && !starts_with_escape(text))
            return false;
    }
    return true;
}

static bool is_word(Text text, const char *marks)
{
    for (const char *c = text.at; c < text.end; c++)
        if (!g_ascii_isalnum(*c) && !is_one_of(*c, marks))
            return false;
    return text.at < text.end;
}

static bool is_host(Text host)
{
    if (text_take(&host, '[')) {
        g_autofree char *address = text_copy(take_until(&host, "]"));
        return strchr(address, ':') && g_hostname_is_ip_address(address);
    }
    int labels = 0, bytes = 0, value = 0;
    Text label;
    do {
        Text digits = label = take_until(&host, ".");
        if (!is_word(label, "-") || *label.at == '-' || label.end[-1] == '-')
            return false;
        labels++;
        bytes += text_take_digits(&digits, 9, &value) && digits.at == digits.end && value <= 255;
    } while (text_take(&host, '.') && host.at < host.end);
    return labels == 1 || g_ascii_isalpha(*label.at) || (labels == 4 && bytes == 4 && label.end == host.end);
}

/* An authority that is not user@host:port may still be valid, but has no such parts. */
static bool read_authority(Url *url)
{
    Text rest = url->authority, user = take_until(&rest, "@");
    if (!text_take(&rest, '@')) {
        rest = url->authority;
        user = (Text){0};
    }
    bool bracketed = rest.at < rest.end && *rest.at == '[';
    Text host = take_until(&rest, bracketed ? "]" : ":");
    bool closed = !bracketed || text_take(&rest, ']');
    host.end = rest.at;
    if (text_take(&rest, ':'))
        text_take_digits(&rest, 9, &(int){0});
    if (!closed || rest.at < rest.end || !is_host(host) || !holds_only(user, ""))
        return holds_only(url->authority, "@");
    url->user = user;
    url->host = host;
    return true;
}

static bool read_hierarchy(Text *rest, Url *url)
{
    if (text_take_word(rest, "//")) {
        Text authority = take_until(rest, "/?#");
        url->authority = text_length(authority) ? authority : (Text){0};
        if (url->authority.at ? !read_authority(url) : rest->at == rest->end)
            return false;
    }
    url->path = take_until(rest, "?#");
    if (text_take(rest, '?'))
        url->query = take_until(rest, "#");
    return holds_only(url->path, "@/") && holds_only(url->query, "@/?[]");
}

static bool read_url(Text rest, Url *url)
{
    Text after = rest, scheme = take_until(&after, ":/?#");
    if (text_take(&after, ':')) {
        if (!is_word(scheme, "+-.") || !g_ascii_isalpha(*scheme.at))
            return false;
        url->scheme = scheme;
        rest = after;
    }
    if (url->scheme.at && !text_take(&after, '/')) {
        Text opaque = take_until(&rest, "#");
        if (!text_length(opaque) || !holds_only(opaque, "@/?[]"))
            return false;
    } else if (!read_hierarchy(&rest, url)) {
        return false;
    }
    if (text_take(&rest, '#'))
        url->fragment = rest;
    return holds_only(url->fragment, "@/?[]");
}

static void url_part(Call *call)
{
    Url url = {0};
    if (!read_url(call_text(call, 0), &url)) {
        call_refuse(call, 2, "%s is not a URL; try_parse_url gives NULL instead",
                    call_excerpt(call, call_text(call, 0)));
        return;
    }
    const struct {
        const char *name;
        Text value;
    } parts[] = {
        {"HOST", url.host},           {"PATH", url.path},
        {"QUERY", url.query},         {"REF", url.fragment},
        {"PROTOCOL", url.scheme},     {"FILE", {url.path.at, url.query.at ? url.query.end : url.path.end}},
        {"AUTHORITY", url.authority}, {"USERINFO", url.user},
    };
    Text wanted = call_text(call, 1);
    for (size_t i = 0; i < G_N_ELEMENTS(parts); i++)
        if (parts[i].value.at && texts_are_equal(wanted, text_of(parts[i].name))) {
            return_text(call, parts[i].value);
            return;
        }
    return_null(call);
}

static void encode(Call *call)
{
    for (Text text = call_text(call, 0); text.at < text.end; text.at++)
        if (g_ascii_isalnum(*text.at) || is_one_of(*text.at, ".-*_ "))
            g_string_append_c(call->text, *text.at == ' ' ? '+' : *text.at);
        else
            g_string_append_printf(call->text, "%%%02X", (guchar)*text.at);
    return_buffer(call);
}

/* How many bytes could be the start of one character. */
static gssize character_length(Text bytes)
{
    guchar first = *bytes.at,
           least = first == 0xE0   ? 0xA0
                   : first == 0xF0 ? 0x90
                                   : 0x80,
           most = first == 0xF4 ? 0x8F : 0xBF;
    gssize length = 1,
           whole = first < 0xC2 || first > 0xF4 ? 1 : MIN(g_utf8_next_char(bytes.at), bytes.end) - bytes.at;
    while (length < whole && (guchar)bytes.at[length] >= (length > 1 ? 0x80 : least) &&
           (guchar)bytes.at[length] <= (length > 1 ? 0xBF : most))
        length++;
    return length;
}

/* One U+FFFD stands for each start of a character that breaks off. */
static void append_as_utf8(Call *call, Text bytes)
{
    while (bytes.at < bytes.end) {
        gssize length = character_length(bytes);
        bool valid = !*bytes.at || g_utf8_validate_len(bytes.at, length, NULL);
        call_append(call, valid ? (Text){bytes.at, bytes.at + length} : text_of("\uFFFD"));
        bytes.at += length;
    }
}

static void decode(Call *call)
{
    GString *bytes = call_scratch(call, 0);
    for (Text text = call_text(call, 0); text.at < text.end; text.at++)
        if (starts_with_escape(text)) {
            g_string_append_c(
                bytes, (char)(g_ascii_xdigit_value(text.at[1]) << 4 | g_ascii_xdigit_value(text.at[2])));
            text.at += 2;
        } else if (*text.at != '%') {
            g_string_append_c(bytes, *text.at == '+' ? ' ' : *text.at);
        } else {
            call_refuse(call, 1, "%s has a broken %% escape; try_url_decode gives NULL instead",
                        call_excerpt(call, call_text(call, 0)));
            return;
        }
    append_as_utf8(call, (Text){bytes->str, bytes->str + bytes->len});
    return_buffer(call);
}

const Scalar url_scalars[] = {
    {"weir_url_part", "ssb>s", url_part},
    {"weir_url_encode", "s>s", encode},
    {"weir_url_decode", "sb>s", decode},
    {NULL},
};
