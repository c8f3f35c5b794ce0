#include "pipeline/file_options.h"

#include <stddef.h>

#include "base/byte_size.h"
#include "base/error.h"
#include "pipeline/glob.h"
#include "pipeline/storable.h"
#include "sql/parse.h"
#include "sql/syntax.h"
#include "sql/values/calendar.h"
#include "sql/values/time_pattern.h"

typedef struct Option Option;

/* One `name => value` on its way into a FileSource. */
typedef struct {
    Tree *tree;
    FileSource *source;
    const Option *option;
    const char *value;
    Position position; /* of the value */
    void *target;
} Setting;

enum {
    JSON = 1 << FORMAT_JSON,
    CSV = 1 << FORMAT_CSV,
    TEXT = 1 << FORMAT_TEXT,
    ANY_FORMAT = JSON | CSV | TEXT | 1 << FORMAT_PARQUET,
};

struct Option {
    const char *name, *alias;
    int formats;
    bool (*set)(const Setting *setting, GError **error);
    size_t offset;     /* of the target in a FileSource */
    const char *words; /* the values that set_word and set_fixed take, with ", " between them */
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

/* The value's place among the option's words, or -1. */
static int find_word(const Setting *setting, GError **error)
{
    g_auto(GStrv) words = g_strsplit(setting->option->words, ", ", -1);
    for (int i = 0; words[i]; i++)
        if (is(setting, words[i]))
            return i;
    fail_at(error, setting->position, "%s => '%s' is not supported, only %s", setting->option->name,
            setting->value, setting->option->words);
    return -1;
}

/* For an option that is accepted where it says what Weir does anyway. */
static bool set_fixed(const Setting *setting, GError **error)
{
    return find_word(setting, error) >= 0;
}

/* The words are in the order of the target's enumeration. */
static bool set_word(const Setting *setting, GError **error)
{
    return (*(int *)setting->target = find_word(setting, error)) >= 0;
}

static bool set_format(const Setting *setting, GError **error)
{
    setting->source->format = FORMAT_JSON + find_word(setting, error);
    return setting->source->format != FORMAT_UNSTATED;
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
    return byte_size_parse(setting->value, setting->target) ||
           refuse(setting, "a size such as 1000000, '64m' or '10g'", error);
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
    FileSource *source = setting->source;
    source->schema = parse_schema(setting->tree, setting->value, setting->position, error);
    if (!source->schema || !storable_check(source->schema, setting->position, error))
        return false;
    FOR_EACH (Field, field, source->schema->fields) {
        if (source->format == FORMAT_CSV && type_is_nested(field->type))
            return fail_at(error, setting->position, "CSV cannot hold the column `%s` of type %s",
                           field->name, type_name(setting->tree->arena, field->type));
        if (source->format == FORMAT_JSON && !has_only_string_keys(field->type))
            return fail_at(error, setting->position, "the keys of a MAP in the column `%s` must be STRING",
                           field->name);
    }
    return true;
}

static bool set_hints(const Setting *setting, GError **error)
{
    setting->source->hints = setting->value;
    setting->source->hints_position = setting->position;
    return !setting->source->schema ||
           fail_at(error, setting->position,
                   "schemaHints apply only without a schema: leave one of them out");
}

static bool set_evolution(const Setting *setting, GError **error)
{
    return set_word(setting, error) &&
           (!setting->source->schema || setting->source->evolution >= EVOLUTION_RESCUE ||
            fail_at(error, setting->position,
                    "schemaEvolutionMode => '%s' cannot change a given schema: use schemaHints in its place",
                    setting->value));
}

static bool set_name(const Setting *setting, GError **error)
{
    return *setting->value ? set_text(setting, error) : refuse(setting, "a column's name", error);
}

static bool set_names(const Setting *setting, GError **error)
{
    GPtrArray *names = arena_list(setting->tree->arena);
    g_auto(GStrv) parts = g_strsplit(setting->value, ",", -1);
    for (char **part = parts; *part; part++) {
        if (!*g_strstrip(*part))
            return refuse(setting, "names with commas between them, or '' for none", error);
        g_ptr_array_add(names, arena_strdup(setting->tree->arena, *part));
    }
    *(GPtrArray **)setting->target = names;
    return true;
}

static bool set_zone(const Setting *setting, GError **error)
{
    GTimeZone *zone = zone_find(text_of(setting->value));
    return zone ? set_text(setting, error)
                : refuse(setting, "a zone such as 'Europe/Paris' or '+02:00'", error);
}

static bool set_time(const Setting *setting, GError **error)
{
    int64_t *us = setting->target, local = 0;
    Text text = text_of(setting->value);
    if (!timestamp_parse(text, false, us) || !timestamp_parse(text, true, &local))
        return refuse(setting, "a time such as '2026-01-31 23:59:00'", error);
    bool names_zone = local != *us || strpbrk(setting->value, "ZUG+");
    if (setting->source->time_zone && !names_zone) {
        GTimeZone *zone = zone_find(text_of(setting->source->time_zone));
        *us = zone_to_utc(zone, local);
    }
    return true;
}

static bool set_time_pattern(const Setting *setting, GError **error)
{
    g_autoptr(GError) cause = NULL;
    g_autoptr(TimePattern) pattern = time_pattern_new(text_of(setting->value), true, &cause);
    return pattern ? set_text(setting, error)
                   : fail_at(error, setting->position, "%s: %s", setting->option->name, cause->message);
}

static bool set_encoding(const Setting *setting, GError **error)
{
    if (is(setting, "UTF-8") || is(setting, "UTF8"))
        return true;
    GIConv converter = g_iconv_open("UTF-8", setting->value);
    if ((intptr_t)converter == -1)
        return refuse(setting, "an encoding such as 'UTF-8', 'UTF-16LE' or 'windows-1252'", error);
    g_iconv_close(converter);
    /* After a slash, iconv takes orders to drop what it cannot read. */
    return *setting->value && !strchr(setting->value, '/') ? set_text(setting, error)
                                                           : refuse(setting, "an encoding's name", error);
}

static bool set_decimal_mark(const Setting *setting, GError **error)
{
    return is(setting, ".") || is(setting, ",") ? set_character(setting, error)
                                                : refuse(setting, "'.' or ','", error);
}

#define AT(member) offsetof(FileSource, member)

/* In the order in which they are applied: the format comes first, as it decides which others there are. */
static const Option options[] = {
    {"format", NULL, ANY_FORMAT, set_format, .words = "json, csv, parquet, text"},
    {"schema", NULL, ANY_FORMAT, set_schema},
    {"schemaHints", NULL, ANY_FORMAT, set_hints},
    {"inferColumnTypes", NULL, ANY_FORMAT, set_flag, AT(infer_column_types)},
    {"inferSchema", NULL, ANY_FORMAT, set_flag, AT(infer_column_types)},
    {"schemaEvolutionMode", NULL, ANY_FORMAT, set_evolution, AT(evolution),
     "addNewColumns, addNewColumnsWithTypeWidening, rescue, failOnNewColumns, none"},
    {"rescuedDataColumn", NULL, ANY_FORMAT & ~TEXT, set_name, AT(rescued_column)},
    {"partitionColumns", NULL, ANY_FORMAT, set_names, AT(partition_columns)},
    {"pathGlobFilter", "fileNamePattern", ANY_FORMAT, set_patterns, AT(name_patterns)},
    {"timeZone", NULL, ANY_FORMAT, set_zone, AT(time_zone)},
    {"modifiedAfter", NULL, ANY_FORMAT, set_time, AT(modified_after_us)},
    {"modifiedBefore", NULL, ANY_FORMAT, set_time, AT(modified_before_us)},
    {"maxFilesPerTrigger", NULL, ANY_FORMAT, set_limit, AT(max_files_per_slice), .streams_only = true},
    {"maxBytesPerTrigger", NULL, ANY_FORMAT, set_size, AT(max_bytes_per_slice), .streams_only = true},
    {"includeExistingFiles", NULL, ANY_FORMAT, set_flag, AT(include_existing_files), .streams_only = true},
    {"allowOverwrites", NULL, ANY_FORMAT, set_flag, AT(allow_overwrites), .streams_only = true},
    {"ignoreMissingFiles", NULL, ANY_FORMAT, set_flag, AT(ignore_missing_files)},
    {"ignoreCorruptFiles", NULL, ANY_FORMAT, set_flag, AT(ignore_corrupt_files)},
    {"mode", NULL, ANY_FORMAT, set_word, AT(mode), "PERMISSIVE, DROPMALFORMED, FAILFAST"},
    {"encoding", "charset", JSON | CSV | TEXT, set_encoding, AT(encoding)},
    {"multiLine", NULL, JSON | CSV, set_choice, AT(multi_line)},
    {"dateFormat", NULL, JSON | CSV, set_time_pattern, AT(date_format)},
    {"timestampFormat", NULL, JSON | CSV, set_time_pattern, AT(timestamp_format)},
    {"header", NULL, CSV, set_choice, AT(csv.header)},
    {"enforceSchema", NULL, CSV, set_flag, AT(csv.by_position)},
    {"keepSummaryRows", NULL, CSV, set_flag, AT(csv.keep_summary_rows)},
    {"sep", "delimiter", CSV, set_separator, AT(csv.separator)},
    {"quote", NULL, CSV, set_character, AT(csv.quote)},
    {"escape", NULL, CSV, set_character, AT(csv.escape)},
    {"comment", NULL, CSV, set_character, AT(csv.comment)},
    {"nullValue", NULL, CSV, set_text, AT(csv.null_value)},
    {"decimalSeparator", NULL, CSV, set_decimal_mark, AT(csv.decimal_mark)},
    {"skipRows", NULL, CSV, set_count, AT(csv.skip_rows)},
    {"ignoreLeadingWhiteSpace", NULL, CSV, set_choice, AT(csv.trim_start)},
    {"ignoreTrailingWhiteSpace", NULL, CSV, set_flag, AT(csv.trim_end)},
    {"inferTimestamp", NULL, JSON, set_flag, AT(json.infer_timestamps)},
    {"primitivesAsString", NULL, JSON, set_flag, AT(json.primitives_as_strings)},
    {"allowComments", NULL, JSON, set_flag, AT(json.allow_comments)},
    {"allowSingleQuotes", NULL, JSON, set_flag, AT(json.allow_single_quotes)},
    {"wholeText", NULL, TEXT, set_flag, AT(whole_text)},
    {"recursiveFileLookup", NULL, ANY_FORMAT, set_fixed, .words = "true"},
    {"useStrictGlobber", NULL, ANY_FORMAT, set_fixed, .words = "true"},
    {"mergeSchema", NULL, ANY_FORMAT, set_fixed, .words = "true"},
    {"readerCaseSensitive", NULL, ANY_FORMAT, set_fixed, .words = "false"},
};

/* How Databricks finds files and where it keeps its notes. None of them changes a row. */
static const char *const without_effect[] = {
    "schemaLocation",   "useNotifications", "useManagedFileEvents", "useIncrementalListing",
    "backfillInterval", "fetchParallelism", "validateOptions",      "region",
    "queueUrl",         "queueName",        "resourceGroup",        "subscriptionId",
    "subscription",     "projectId",
};

static bool is_called(const Argument *argument, const char *name)
{
    Text written = text_of(argument->name ? argument->name : "");
    text_take_word(&written, "cloudFiles.");
    return name && text_is_word(written, name);
}

static bool applies(const Option *option, const FileSource *source)
{
    return source->format == FORMAT_UNSTATED || option->formats & 1 << source->format;
}

static bool names(const Argument *argument, const Option *option, const FileSource *source)
{
    return applies(option, source) &&
           (is_called(argument, option->name) || is_called(argument, option->alias));
}

bool file_options_has(const Rel *call, const char *name)
{
    FOR_EACH (Argument, argument, call->arguments)
        if (is_called(argument, name))
            return true;
    return false;
}

const char *file_options_text(const Argument *argument, GError **error)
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
    if (!given)
        return true;
    if (option->streams_only && !call->stream)
        return fail_at(error, given->position, "%s applies only to STREAM read_files", option->name);
    Position position = given->value->position.source ? given->value->position : given->position;
    Setting setting = {
        tree, source, option, file_options_text(given, error), position, (char *)source + option->offset};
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
        if (applies(&options[i], source))
            g_ptr_array_add(known, (char *)options[i].name);
    }
    for (size_t i = 0; i < G_N_ELEMENTS(without_effect); i++)
        if (is_called(argument, without_effect[i]))
            return true;
    static const char *const kinds[] = {"", " for JSON files", " for CSV files", " for Parquet files",
                                        " for text files"};
    return fail_at(error, argument->position, "the option %s is not supported%s%s", argument->name,
                   kinds[source->format], spelling_hint(tree->arena, argument->name, known));
}

bool file_options_apply(Tree *tree, const Rel *call, FileSource *source, GError **error)
{
    if (!apply(tree, call, &options[0], source, error))
        return false;
    FOR_EACH (Argument, argument, call->arguments)
        if (argument_index && !check_known(tree, argument, source, error))
            return false;
    for (size_t i = 1; i < G_N_ELEMENTS(options); i++)
        if (!apply(tree, call, &options[i], source, error))
            return false;
    return true;
}
