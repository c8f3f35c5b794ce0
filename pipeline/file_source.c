#include "pipeline/file_source.h"

#include <stddef.h>

#include "base/error.h"
#include "pipeline/glob.h"
#include "pipeline/storable.h"
#include "sql/parse.h"
#include "sql/syntax.h"

typedef struct Option Option;

/* One `name => value` on its way into a FileSource. */
typedef struct {
    Tree *tree;
    const Option *option;
    const char *value;
    Position position; /* of the value */
    void *target;
} Setting;

enum { JSON = 1 << FORMAT_JSON, CSV = 1 << FORMAT_CSV, ANY_FORMAT = JSON | CSV };

struct Option {
    const char *name, *alias;
    int formats;
    bool (*set)(const Setting *setting, GError **error);
    size_t offset;          /* of the target in a FileSource */
    const char *only_value; /* for set_fixed */
    bool streams_only;
};

static bool refuse(const Setting *setting, const char *expected, GError **error)
{
    return fail_at(error, setting->position, "%s must be %s", setting->option->name, expected);
}

static bool is(const Setting *setting, const char *word)
{
    return g_ascii_strcasecmp(setting->value, word) == 0;
}

static bool set_fixed(const Setting *setting, GError **error)
{
    return is(setting, setting->option->only_value) ||
           fail_at(error, setting->position, "%s => '%s' is not supported, only '%s'", setting->option->name,
                   setting->value, setting->option->only_value);
}

static bool set_format(const Setting *setting, GError **error)
{
    *(FileFormat *)setting->target = is(setting, "csv") ? FORMAT_CSV : FORMAT_JSON;
    return is(setting, "csv") || is(setting, "json") ||
           fail_at(error, setting->position, "the format '%s' is not supported, only 'json' and 'csv'",
                   setting->value);
}

static bool set_flag(const Setting *setting, GError **error)
{
    *(bool *)setting->target = is(setting, "true");
    return is(setting, "true") || is(setting, "false") || refuse(setting, "true or false", error);
}

static bool set_choice(const Setting *setting, GError **error)
{
    *(Choice *)setting->target = is(setting, "true") ? CHOICE_ON : CHOICE_OFF;
    return is(setting, "true") || is(setting, "false") || refuse(setting, "true or false", error);
}

static bool set_text(const Setting *setting, GError **error G_GNUC_UNUSED)
{
    *(const char **)setting->target = setting->value;
    return true;
}

static bool set_separator(const Setting *setting, GError **error)
{
    /* Spark unescapes a separator once more. */
    *(const char **)setting->target = g_str_equal(setting->value, "\\t") ? "\t" : setting->value;
    return (*setting->value && !strpbrk(setting->value, "\r\n")) ||
           refuse(setting, "one or more characters, and no line break", error);
}

static bool set_character(const Setting *setting, GError **error)
{
    *(char *)setting->target = *setting->value;
    return (strlen(setting->value) <= 1 && !strpbrk(setting->value, "\r\n")) ||
           refuse(setting, "one ASCII character, or '' for none", error);
}

static bool set_count(const Setting *setting, GError **error)
{
    return g_ascii_string_to_signed(setting->value, 10, 0, G_MAXINT32, setting->target, NULL) ||
           refuse(setting, "a whole number, 0 or more", error);
}

static bool set_limit(const Setting *setting, GError **error)
{
    return g_ascii_string_to_signed(setting->value, 10, 1, G_MAXINT32, setting->target, NULL) ||
           refuse(setting, "a whole number, 1 or more", error);
}

static bool set_size(const Setting *setting, GError **error)
{
    static const char units[] = "kmgt";
    char *end = NULL;
    int64_t number = g_ascii_strtoll(setting->value, &end, 10);
    const char *unit = *end ? strchr(units, g_ascii_tolower(*end)) : NULL;
    int shift = unit ? 10 * (int)(unit - units + 1) : 0;
    const char *rest = unit ? end + 1 : end;
    if (number < 1 || number > INT64_MAX >> shift || (*rest && g_ascii_strcasecmp(rest, "b") != 0))
        return refuse(setting, "a size such as 1000000, '64m' or '10g'", error);
    *(int64_t *)setting->target = number << shift;
    return true;
}

static bool set_patterns(const Setting *setting, GError **error)
{
    if (!*setting->value || strchr(setting->value, '/'))
        return refuse(setting, "a pattern of a file's name, such as '*.json', without folders", error);
    g_autoptr(GError) cause = NULL;
    *(GPtrArray **)setting->target = glob_expand(setting->tree->arena, setting->value, &cause);
    return !cause || fail_at(error, setting->position, "%s", cause->message);
}

static bool has_only_string_keys(const Type *type)
{
    FOR_EACH (Field, field, type->fields)
        if (!has_only_string_keys(field->type))
            return false;
    return (!type->key || type->key->kind == TYPE_STRING) &&
           (!type->element || has_only_string_keys(type->element));
}

static bool set_schema(const Setting *setting, GError **error)
{
    FileSource *source = setting->target;
    source->schema = parse_schema(setting->tree, setting->value, setting->position, error);
    if (!source->schema || !storable_check(source->schema, setting->position, error))
        return false;
    FOR_EACH (Field, field, source->schema->fields) {
        if (source->format == FORMAT_CSV && (field->type->element || field->type->fields))
            return fail_at(error, setting->position, "CSV cannot hold the column `%s` of type %s",
                           field->name, type_name(setting->tree->arena, field->type));
        if (!has_only_string_keys(field->type))
            return fail_at(error, setting->position, "the keys of a MAP in the column `%s` must be STRING",
                           field->name);
    }
    return true;
}

#define AT(member) offsetof(FileSource, member)

/* In the order in which they are applied: the format comes first, as it decides which others there are. */
static const Option options[] = {
    {"format", NULL, ANY_FORMAT, set_format, AT(format)},
    {"schema", NULL, ANY_FORMAT, set_schema},
    {"pathGlobFilter", "fileNamePattern", ANY_FORMAT, set_patterns, AT(name_patterns)},
    {"maxFilesPerTrigger", NULL, ANY_FORMAT, set_limit, AT(max_files_per_slice), .streams_only = true},
    {"maxBytesPerTrigger", NULL, ANY_FORMAT, set_size, AT(max_bytes_per_slice), .streams_only = true},
    {"header", NULL, CSV, set_choice, AT(csv.header)},
    {"enforceSchema", NULL, CSV, set_flag, AT(csv.by_position)},
    {"sep", "delimiter", CSV, set_separator, AT(csv.separator)},
    {"quote", NULL, CSV, set_character, AT(csv.quote)},
    {"escape", NULL, CSV, set_character, AT(csv.escape)},
    {"comment", NULL, CSV, set_character, AT(csv.comment)},
    {"nullValue", NULL, CSV, set_text, AT(csv.null_value)},
    {"multiLine", NULL, CSV, set_flag, AT(csv.multi_line)},
    {"skipRows", NULL, CSV, set_count, AT(csv.skip_rows)},
    {"ignoreLeadingWhiteSpace", NULL, CSV, set_choice, AT(csv.trim_start)},
    {"ignoreTrailingWhiteSpace", NULL, CSV, set_flag, AT(csv.trim_end)},
    {"multiLine", NULL, JSON, set_fixed, .only_value = "false"},
    {"inferSchema", NULL, CSV, set_fixed, .only_value = "false"},
    {"mode", NULL, ANY_FORMAT, set_fixed, .only_value = "FAILFAST"},
    {"encoding", "charset", ANY_FORMAT, set_fixed, .only_value = "UTF-8"},
    {"dateFormat", NULL, ANY_FORMAT, set_fixed, .only_value = "yyyy-MM-dd"},
    {"recursiveFileLookup", NULL, ANY_FORMAT, set_fixed, .only_value = "true"},
    {"includeExistingFiles", NULL, ANY_FORMAT, set_fixed, .only_value = "true"},
    {"allowOverwrites", NULL, ANY_FORMAT, set_fixed, .only_value = "false"},
    {"schemaEvolutionMode", NULL, ANY_FORMAT, set_fixed, .only_value = "none"},
};

static bool names(const Argument *argument, const Option *option, const FileSource *source)
{
    return argument->name && option->formats & 1 << source->format &&
           (name_equal(argument->name, option->name) ||
            (option->alias && name_equal(argument->name, option->alias)));
}

static const char *constant_text(const Argument *argument, GError **error)
{
    if (argument->value->kind == EXPR_LITERAL && argument->value->text)
        return argument->value->text;
    fail_at(error, argument->position, "an argument of read_files must be a string, a number, true or false");
    return NULL;
}

static bool apply(Tree *tree, const Rel *call, const Option *option, FileSource *source, GError **error)
{
    const Argument *given = NULL;
    FOR_EACH (Argument, argument, call->arguments) {
        if (!names(argument, option, source))
            continue;
        if (given)
            return fail_at(error, argument->position, "the option %s is given twice", option->name);
        given = argument;
    }
    if (!given && option->set == set_format)
        return fail_at(error, call->position, "read_files needs format => 'json' or format => 'csv'");
    if (!given && option->set == set_schema)
        return fail_at(error, call->position,
                       "read_files needs the files' columns, as in schema => 'id BIGINT, name STRING': "
                       "inferring them is not supported");
    if (!given)
        return true;
    if (option->streams_only && !call->stream)
        return fail_at(error, given->position, "%s applies only to STREAM read_files", option->name);
    Position position = given->value->position.source ? given->value->position : given->position;
    Setting setting = {tree, option, constant_text(given, error), position, (char *)source + option->offset};
    return setting.value && option->set(&setting, error);
}

static bool check_known(Tree *tree, const Argument *argument, const FileSource *source, GError **error)
{
    if (!argument->name)
        return fail_at(error, argument->position, "after its path, read_files takes only name => value");
    GPtrArray *known = arena_list(tree->arena);
    for (size_t i = 0; i < G_N_ELEMENTS(options); i++) {
        if (names(argument, &options[i], source))
            return true;
        if (options[i].formats & 1 << source->format)
            g_ptr_array_add(known, (char *)options[i].name);
    }
    return fail_at(error, argument->position, "the option %s is not supported for %s files%s", argument->name,
                   source->format == FORMAT_CSV ? "CSV" : "JSON",
                   spelling_hint(tree->arena, argument->name, known));
}

static bool set_path(Arena *arena, const Argument *argument, const Access *access, FileSource *source,
                     GError **error)
{
    const char *written = constant_text(argument, error);
    if (!written)
        return false;
    const char *scheme = g_uri_peek_scheme(written);
    if (!*written || (scheme && written[strlen(scheme) + 1] == '/'))
        return fail_at(error, argument->position, "read_files needs a path on this machine, not '%s'",
                       written);

    g_autofree char *folder = g_path_get_dirname(position_path(argument->position));
    source->path = arena_own(arena, g_canonicalize_filename(written, folder), g_free);
    const char *pattern = NULL;
    g_autoptr(GError) cause = NULL;
    g_autofree char *resolved = access_resolve(access, glob_split(arena, source->path, &pattern), &cause);
    if (resolved && glob_expand(arena, pattern, &cause))
        return true;
    return fail_at(error, argument->position, "%s", cause->message);
}

FileSource *file_source_new(Tree *tree, const Rel *call, const Access *access, GError **error)
{
    FileSource *source = ARENA_NEW(tree->arena, FileSource);
    source->csv = (CsvOptions){.separator = ",", .null_value = "", .quote = '"', .escape = '\\'};
    const Argument *path = list_length(call->arguments) ? call->arguments->pdata[0] : NULL;
    if (!path || (path->name && !name_equal(path->name, "path"))) {
        fail_at(error, call->position, "read_files needs a path as its first argument");
        return NULL;
    }
    if (!set_path(tree->arena, path, access, source, error) || !apply(tree, call, &options[0], source, error))
        return NULL;
    FOR_EACH (Argument, argument, call->arguments)
        if (argument != path && !check_known(tree, argument, source, error))
            return NULL;
    for (size_t i = 1; i < G_N_ELEMENTS(options); i++)
        if (!apply(tree, call, &options[i], source, error))
            return NULL;
    if (source->csv.quote && strchr(source->csv.separator, source->csv.quote)) {
        fail_at(error, call->position, "the separator must not hold the quote character");
        return NULL;
    }
    return source;
}
