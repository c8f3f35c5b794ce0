#include "cli/settings.h"

#include "base/error.h"
#include "base/spelling.h"

#include <sys/stat.h>

#define PREFIX "WEIR_"

enum { CONFIG_BYTES_MAX = 1 << 20 };

struct SettingFlags {
    GArray *entries;
    GStringChunk *help;
    struct {
        char **values;
        gboolean is_on;
    } * given; /* by row */
};

/* The sources are read from the strongest down, and all are checked. */
typedef enum { FROM_NOWHERE, FROM_FLAG, FROM_ENVIRONMENT, FROM_FILE, FROM_PRESET } Source;

typedef struct {
    Settings *settings;
    Settings overruled; /* takes the values that a stronger source has given already */
    Source *sources;    /* by row */
} Reading;

static size_t row_count(void)
{
    size_t count = 0;
    while (settings_table[count].name)
        count++;
    return count;
}

static bool is_list(const Setting *row)
{
    return row->kind == SETTING_TEXTS || row->kind == SETTING_PATHS;
}

static bool is_text(const Setting *row)
{
    return row->kind == SETTING_TEXT || row->kind == SETTING_PATH;
}

SettingFlags *setting_flags_new(const GOptionEntry *extra)
{
    SettingFlags *flags = g_new(SettingFlags, 1);
    *flags = (SettingFlags){g_array_new(true, false, sizeof(GOptionEntry)), g_string_chunk_new(1024),
                            g_malloc0_n(row_count() + 1, sizeof *flags->given)};
    for (size_t i = 0; settings_table[i].name; i++) {
        const Setting *row = &settings_table[i];
        g_autofree char *help = g_strconcat(row->help, is_list(row) ? "; may be repeated" : "",
                                            row->preset ? "; by default " : NULL, row->preset, NULL);
        GOptionEntry entry = {row->name, .arg = G_OPTION_ARG_FILENAME_ARRAY, &flags->given[i].values,
                              g_string_chunk_insert(flags->help, help), row->placeholder};
        if (row->kind == SETTING_SWITCH) {
            entry.arg = G_OPTION_ARG_NONE;
            entry.arg_data = &flags->given[i].is_on;
        }
        g_array_append_val(flags->entries, entry);
    }
    for (; extra->long_name; extra++)
        g_array_append_vals(flags->entries, extra, 1);
    return flags;
}

const GOptionEntry *setting_flags_entries(const SettingFlags *flags)
{
    return &g_array_index(flags->entries, GOptionEntry, 0);
}

void setting_flags_free(SettingFlags *flags)
{
    for (size_t i = 0; settings_table[i].name; i++)
        g_strfreev(flags->given[i].values);
    g_free(flags->given);
    g_string_chunk_free(flags->help);
    g_array_unref(flags->entries);
    g_free(flags);
}

/* A number of bytes, or of K, M, G or T, which are powers of 1024 and may be spelt KB or KiB. */
static bool parse_size(const char *text, int64_t *bytes, GError **error)
{
    static const char units[] = "KMGT";
    char *rest = NULL;
    double size = g_ascii_strtod(text, &rest);
    const char *unit = *rest ? strchr(units, g_ascii_toupper(*rest)) : NULL;
    if (unit) {
        size *= (double)((int64_t)1 << (10 * (unit - units + 1)));
        rest += rest[1] == 'i' ? 2 : 1;
    }
    if (!g_ascii_isdigit(*text) || (*rest && g_ascii_strcasecmp(rest, "B") != 0) || size < 1 || size > 1e18)
        return fail(error, WEIR_ERROR_INVALID, "takes a size such as 800M or 2G, not '%s'", text);
    *bytes = (int64_t)size;
    return true;
}

static bool parse_switch(const char *text, bool *is_on, GError **error)
{
    *is_on = g_strv_contains((const char *[]){"true", "yes", "1", NULL}, text);
    return *is_on || g_strv_contains((const char *[]){"false", "no", "0", NULL}, text) ||
           fail(error, WEIR_ERROR_INVALID, "takes true or false, not '%s'", text);
}

static void append(char ***list, const char *text)
{
    guint length = *list ? g_strv_length(*list) : 0;
    *list = g_renew(char *, *list, length + 2);
    (*list)[length] = g_strdup(text);
    (*list)[length + 1] = NULL;
}

static bool store(Settings *settings, const Setting *row, const char *text, GError **error)
{
    void *place = G_STRUCT_MEMBER_P(settings, row->offset);
    if (row->kind == SETTING_SIZE)
        return parse_size(text, place, error);
    if (row->kind == SETTING_SWITCH)
        return parse_switch(text, place, error);
    if (row->kind == SETTING_COUNT)
        return g_ascii_string_to_signed(text, 10, 1, row->most, place, NULL) ||
               fail(error, WEIR_ERROR_INVALID, "takes a number from 1 to %" G_GINT64_FORMAT ", not '%s'",
                    row->most, text);
    if (!*text)
        return fail(error, WEIR_ERROR_INVALID, "is missing its value");
    if (is_list(row)) {
        append(place, text);
    } else {
        g_free(*(char **)place);
        *(char **)place = g_strdup(text);
    }
    return true;
}

/* `label` is how the source spells the setting. */
static bool take(Reading *reading, Source source, const Setting *row, const char *label, const char *text,
                 GError **error)
{
    Source *first = &reading->sources[row - settings_table];
    *first = *first ?: source;
    if (store(*first == source ? reading->settings : &reading->overruled, row, text, error))
        return true;
    g_prefix_error(error, "%s ", label);
    return false;
}

static bool take_all(Reading *reading, Source source, const Setting *row, const char *label, char **texts,
                     GError **error)
{
    for (; texts && *texts; texts++)
        if (!take(reading, source, row, label, *texts, error))
            return false;
    return true;
}

static bool read_flags(Reading *reading, const SettingFlags *flags, GError **error)
{
    for (size_t i = 0; settings_table[i].name; i++) {
        g_autofree char *flag = g_strconcat("--", settings_table[i].name, NULL);
        char **values = flags->given[i].is_on ? (char *[]){"true", NULL} : flags->given[i].values;
        if (!take_all(reading, FROM_FLAG, &settings_table[i], flag, values, error))
            return false;
    }
    return true;
}

/* Paths are parted by colons, as in PATH. Other values may hold colons, so they are words as in a shell. */
static bool read_variable(Reading *reading, const Setting *row, const char *name, const char *text,
                          GError **error)
{
    if (!is_list(row))
        return take(reading, FROM_ENVIRONMENT, row, name, text, error);
    g_auto(GStrv) values = row->kind == SETTING_PATHS ? g_strsplit(text, ":", 0) : NULL;
    if (!values && !g_shell_parse_argv(text, NULL, &values, error)) {
        g_prefix_error(error, "%s: ", name);
        return false;
    }
    return take_all(reading, FROM_ENVIRONMENT, row, name, values, error);
}

/* Other names that start with WEIR_ are left alone: commands have some, and Kubernetes makes up more. */
static bool check_spelling(char **environment, GPtrArray *names, GError **error)
{
    for (; environment && *environment; environment++) {
        g_autofree char *name = g_strndup(*environment, strcspn(*environment, "="));
        if (!g_str_has_prefix(name, PREFIX) ||
            g_ptr_array_find_with_equal_func(names, name + strlen(PREFIX), g_str_equal, NULL))
            continue;
        const char *meant = nearest_spelling(name + strlen(PREFIX), names);
        if (meant)
            return fail(error, WEIR_ERROR_INVALID, "unknown variable %s; did you mean " PREFIX "%s?", name,
                        meant);
    }
    return true;
}

static bool read_environment(Reading *reading, char **environment, GError **error)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    for (const Setting *row = settings_table; row->name; row++) {
        char *capitals = g_strdelimit(g_ascii_strup(row->name, -1), "-", '_');
        g_ptr_array_add(names, capitals);
        g_autofree char *name = g_strconcat(PREFIX, capitals, NULL);
        const char *text = g_environ_getenv(environment, name);
        if (text && *text && !read_variable(reading, row, name, text, error))
            return false;
    }
    return check_spelling(environment, names, error);
}

static const Setting *find_key(const char *key, GError **error)
{
    g_autoptr(GPtrArray) keys = g_ptr_array_new();
    for (const Setting *row = settings_table; row->name; row++) {
        if (row->offset == offsetof(Settings, config))
            continue;
        if (g_str_equal(row->name, key))
            return row;
        g_ptr_array_add(keys, (char *)row->name);
    }
    g_autoptr(Arena) arena = arena_new();
    fail(error, WEIR_ERROR_INVALID, "unknown key '%s'%s", key, spelling_hint(arena, key, keys));
    return NULL;
}

static bool read_line(Reading *reading, char *line, GHashTable *seen, GError **error)
{
    if (!*g_strstrip(line) || *line == '#')
        return true;
    char *mark = strchr(line, '=');
    if (!mark)
        return fail(error, WEIR_ERROR_INVALID, "expected 'name = value'");
    *mark = '\0';
    const Setting *row = find_key(g_strchomp(line), error);
    if (!row)
        return false;
    if (!g_hash_table_add(seen, (void *)row) && !is_list(row))
        return fail(error, WEIR_ERROR_INVALID, "%s is given twice", row->name);
    const char *value = g_strchug(mark + 1);
    if (*value == '"' || *value == '\'' || strstr(value, " #"))
        return fail(error, WEIR_ERROR_INVALID, "a value has no quotes around it, and no comment after it");
    bool is_relative = (row->kind == SETTING_PATH || row->kind == SETTING_PATHS) && *value && *value != '/';
    g_autofree char *folder = g_path_get_dirname(reading->settings->config);
    g_autofree char *path = is_relative ? g_build_filename(folder, value, NULL) : NULL;
    return take(reading, FROM_FILE, row, row->name, path ?: value, error);
}

static bool read_file(Reading *reading, const char *path, GError **error)
{
    struct stat status;
    if (stat(path, &status) != 0)
        return fail_errno(error, "cannot read the config file %s", path);
    if (!S_ISREG(status.st_mode) || status.st_size > CONFIG_BYTES_MAX)
        return fail(error, WEIR_ERROR_INVALID, "%s is not a file of at most %d bytes", path,
                    CONFIG_BYTES_MAX);
    g_autofree char *text = NULL;
    gsize length = 0;
    if (!g_file_get_contents(path, &text, &length, error))
        return false;
    if (strlen(text) != length)
        return fail(error, WEIR_ERROR_INVALID, "%s is not text: it holds a NUL", path);
    g_auto(GStrv) lines = g_strsplit(text, "\n", 0);
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    for (int i = 0; lines[i]; i++)
        if (!read_line(reading, lines[i], seen, error)) {
            g_prefix_error(error, "%s:%d: ", path, i + 1);
            return false;
        }
    return true;
}

bool settings_read(Settings *settings, const SettingFlags *flags, char **environment, GError **error)
{
    g_autofree Source *sources = g_new0(Source, row_count() + 1);
    Reading reading = {settings, .sources = sources};
    bool read = read_flags(&reading, flags, error) && read_environment(&reading, environment, error) &&
                (!settings->config || read_file(&reading, settings->config, error));
    for (const Setting *row = settings_table; read && row->name; row++)
        read = !row->preset || take(&reading, FROM_PRESET, row, row->name, row->preset, error);
    settings_clear(&reading.overruled);
    return read;
}

void settings_clear(Settings *settings)
{
    for (const Setting *row = settings_table; row->name; row++)
        if (is_list(row))
            g_strfreev(G_STRUCT_MEMBER(char **, settings, row->offset));
        else if (is_text(row))
            g_free(G_STRUCT_MEMBER(char *, settings, row->offset));
}

static bool is_same(const Setting *row, const void *one, const void *other)
{
    if (is_text(row))
        return g_strcmp0(*(char *const *)one, *(char *const *)other) == 0;
    if (!is_list(row))
        return memcmp(one, other, row->kind == SETTING_SWITCH ? sizeof(bool) : sizeof(int64_t)) == 0;
    const char *const *left = *(const char *const *const *)one, *const *right =
                                                                    *(const char *const *const *)other;
    return left && right ? g_strv_equal(left, right) : left == right;
}

char *settings_differences(const Settings *one, const Settings *other)
{
    GString *names = g_string_new(NULL);
    for (const Setting *row = settings_table; row->name; row++)
        if (!is_same(row, (const char *)one + row->offset, (const char *)other + row->offset))
            g_string_append_printf(names, "%s%s", names->len ? ", " : "", row->name);
    return g_string_free(names, false);
}
