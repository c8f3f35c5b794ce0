#include "pipeline/trigger.h"

#include "base/error.h"

bool trigger_interval_parse(const char *text, int64_t *ms, GError **error)
{
    static const struct {
        const char *name;
        int64_t ms;
    } units[] = {
        {"millisecond", 1}, {"second", 1000}, {"minute", 60000}, {"hour", 3600000}, {"day", 86400000}};
    g_auto(GStrv) parts =
        g_regex_split_simple("^\\s*(\\d{1,9})\\s*([a-z]+?)s?\\s*$", text, G_REGEX_CASELESS, 0);
    for (size_t i = 0; i < G_N_ELEMENTS(units) && g_strv_length(parts) > 2; i++) {
        if (g_ascii_strcasecmp(parts[2], units[i].name) == 0) {
            *ms = g_ascii_strtoll(parts[1], NULL, 10) * units[i].ms;
            return true;
        }
    }
    return fail(error, WEIR_ERROR_INVALID,
                TRIGGER_INTERVAL_KEY
                " must be a whole number of milliseconds, seconds, minutes, hours or days, "
                "such as '10 seconds', not '%s'",
                text);
}
