/* Comparing, coding and hiding words. */
#include "engine/functions/scalar.h"

static GArray *characters_of(Text text)
{
    GArray *characters = g_array_sized_new(FALSE, FALSE, sizeof(gunichar), (guint)text_length(text));
    for (; text.at < text.end; text.at = g_utf8_next_char(text.at))
        g_array_append_vals(characters, &(gunichar){g_utf8_get_char(text.at)}, 1);
    return characters;
}

static void levenshtein(Call *call)
{
    g_autoptr(GArray) across = characters_of(call_text(call, 0));
    g_autofree guint *costs = g_new(guint, across->len + 1);
    for (guint i = 0; i <= across->len; i++)
        costs[i] = i;
    for (Text down = call_text(call, 1); down.at < down.end; down.at = g_utf8_next_char(down.at)) {
        gunichar c = g_utf8_get_char(down.at);
        guint diagonal = costs[0]++;
        for (guint i = 0; i < across->len; i++) {
            guint changed = diagonal + (g_array_index(across, gunichar, i) != c);
            diagonal = costs[i + 1];
            costs[i + 1] = MIN(changed, MIN(costs[i], diagonal) + 1);
        }
    }
    RESULT(call, int32_t) = (int32_t)costs[across->len];
}

/* 0 parts equal codes, and 7 does not. */
static char sound_of(char c)
{
    return g_ascii_isalpha(c) ? "01230127022455012623017202"[g_ascii_toupper(c) - 'A'] : '0';
}

static void soundex(Call *call)
{
    Text text = call_text(call, 0);
    if (text.at == text.end || !g_ascii_isalpha(*text.at)) {
        return_text(call, text);
        return;
    }
    char code[] = {g_ascii_toupper(*text.at), '0', '0', '0', 0}, last = sound_of(*text.at);
    for (int length = 1; length < 4 && ++text.at < text.end;) {
        char sound = sound_of(*text.at);
        if (sound != '7' && sound != '0' && sound != last)
            code[length++] = sound;
        if (sound != '7')
            last = sound;
    }
    return_text(call, text_of(code));
}

static void luhn_check(Call *call)
{
    Text text = call_text(call, 0);
    bool valid = text.at < text.end, doubled = false;
    int sum = 0;
    for (; valid && text.at < text.end; text.end = g_utf8_prev_char(text.end), doubled = !doubled) {
        int digit = g_unichar_digit_value(g_utf8_get_char(g_utf8_prev_char(text.end)));
        valid = digit >= 0;
        sum = (sum + (doubled ? digit * 2 % 10 + digit / 5 : digit)) % 10;
    }
    RESULT(call, bool) = valid && !sum;
}

/* A text, then what stands for capitals, small letters, digits and the rest. NULL keeps them. */
static void mask(Call *call)
{
    if (call_is_null(call, 0)) {
        return_null(call);
        return;
    }
    for (Text text = call_text(call, 0); text.at < text.end; text.at = g_utf8_next_char(text.at)) {
        gunichar c = g_utf8_get_char(text.at);
        GUnicodeType type = g_unichar_type(c);
        int index = type == G_UNICODE_UPPERCASE_LETTER   ? 1
                    : type == G_UNICODE_LOWERCASE_LETTER ? 2
                    : type == G_UNICODE_DECIMAL_NUMBER   ? 3
                                                         : 4;
        /* Spark sees a character beyond U+FFFF as two that are neither letters nor digits. */
        if (c > 0xFFFF && !call_is_null(call, index = 4))
            call_append(call, call_text(call, index));
        call_append(call, call_is_null(call, index) ? (Text){text.at, g_utf8_next_char(text.at)}
                                                    : call_text(call, index));
    }
    return_buffer(call);
}

const Scalar word_scalars[] = {
    {"weir_levenshtein", "ss>i", levenshtein},
    {"weir_soundex", "s>s", soundex},
    {"weir_luhn_check", "s>b", luhn_check},
    {"weir_mask", "sssss>s", mask, .sees_nulls = true},
    {NULL},
};
