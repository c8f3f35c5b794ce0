/* The keywords of JSON Schema draft 7 that Weir's schemas use. */
#include "pipeline/spec/schema.h"

#include <math.h>

#include "base/spelling.h"

extern const char embedded_dataflow_schema_json[], embedded_version_mapping_schema_json[],
    embedded_global_schema_json[];

typedef struct {
    const cJSON *root;
    Problems *problems; /* NULL while a branch is only tried */
} Checker;

/* `rule` is the keyword's member of `schema`. */
typedef bool Keyword(const Checker *checker, const cJSON *schema, const cJSON *rule, Value *value);

#define REFUSE(checker, value, ...) ((checker)->problems && complain((checker)->problems, value, __VA_ARGS__))

static const char *const files[SCHEMA_COUNT][2] = {
    [SCHEMA_DATAFLOW] = {"dataflow.schema.json", embedded_dataflow_schema_json},
    [SCHEMA_VERSION_MAPPING] = {"version_mapping.schema.json", embedded_version_mapping_schema_json},
    [SCHEMA_GLOBAL] = {"global.schema.json", embedded_global_schema_json},
};

const char *schema_file_name(SchemaKind kind)
{
    return files[kind][0];
}

const char *schema_text(SchemaKind kind)
{
    return files[kind][1];
}

const cJSON *schema_load(Arena *arena, SchemaKind kind)
{
    return arena_own(arena, json_parse(schema_text(kind), NULL), (GDestroyNotify)cJSON_Delete);
}

static bool check(const Checker *checker, const cJSON *schema, Value *value);

static bool fits(const Checker *checker, const cJSON *schema, Value *value)
{
    return check(&(Checker){checker->root}, schema, value);
}

/* "a, b or c" */
static const char *join(Arena *arena, const GPtrArray *words)
{
    g_autoptr(GString) text = g_string_new(NULL);
    FOR_EACH (char, word, words)
        g_string_append_printf(text, "%s%s",
                               !word_index                   ? ""
                               : word_index + 1 < words->len ? ", "
                                                             : " or ",
                               word);
    return arena_strdup(arena, text->str);
}

/* The keys of an object, or the strings of an array. */
static GPtrArray *words_of(Arena *arena, const cJSON *json)
{
    GPtrArray *words = arena_list(arena);
    const cJSON *item = NULL;
    cJSON_ArrayForEach (item, json)
        g_ptr_array_add(words, item->string ?: item->valuestring ?: arena_printf(arena, "%d", item->valueint));
    return words;
}

static const char *describe(Arena *arena, const Value *value)
{
    enum { MAX_SHOWN = 60 };
    if (!value_is_scalar(value) || value->kind == VALUE_NULL)
        return value->kind == VALUE_MAP ? "a map" : value->kind == VALUE_LIST ? "a list" : "no value";
    if (value->kind != VALUE_TEXT)
        return arena_printf(arena, "%s%.*s", value->kind == VALUE_NUMBER ? "the number " : "", MAX_SHOWN,
                            value->text);
    bool is_short = strlen(value->text) <= MAX_SHOWN && !strchr(value->text, '\n');
    return is_short ? arena_printf(arena, "'%s'", value->text) : "text";
}

/* In {a: x, y}, YAML takes y for a key without a value. */
static bool follows_comma(const Value *value)
{
    return value->kind == VALUE_NULL && !*value->text && value->key && value->index &&
           value->line == value->parent->first->line;
}

static double number_of(const Value *value)
{
    return value->kind == VALUE_NUMBER ? g_ascii_strtod(value->text, NULL) : NAN;
}

static const struct {
    const char *name, *words;
    ValueKind kind;
    bool whole;
} types[] = {
    {"string", "text", VALUE_TEXT},       {"object", "a map", VALUE_MAP},
    {"array", "a list", VALUE_LIST},      {"boolean", "true or false", VALUE_BOOLEAN},
    {"number", "a number", VALUE_NUMBER}, {"integer", "a whole number", VALUE_NUMBER, true},
};

static bool names_type(const cJSON *rule, const char *name)
{
    const cJSON *item = NULL;
    cJSON_ArrayForEach (item, rule)
        if (g_str_equal(item->valuestring, name))
            return true;
    return g_strcmp0(rule->valuestring, name) == 0;
}

static bool check_type(const Checker *checker, const cJSON *schema G_GNUC_UNUSED, const cJSON *rule,
                       Value *value)
{
    for (size_t i = 0; i < G_N_ELEMENTS(types); i++)
        if (value->kind == types[i].kind && names_type(rule, types[i].name) &&
            (!types[i].whole || number_of(value) == floor(number_of(value))))
            return true;
    if (!checker->problems)
        return false;
    Arena *arena = checker->problems->arena;
    GPtrArray *expected = arena_list(arena);
    for (size_t i = 0; i < G_N_ELEMENTS(types); i++)
        if (names_type(rule, types[i].name))
            g_ptr_array_add(expected, (char *)types[i].words);
    bool may_be_text = value_is_scalar(value) && *value->text && names_type(rule, "string");
    return REFUSE(checker, value, "expected %s, found %s%s", join(arena, expected), describe(arena, value),
                  may_be_text ? "; put it in quotes if it is text" : "");
}

static bool check_enum(const Checker *checker, const cJSON *schema G_GNUC_UNUSED, const cJSON *rule,
                       Value *value)
{
    const cJSON *item = NULL;
    cJSON_ArrayForEach (item, rule)
        if (cJSON_IsString(item) ? value->kind == VALUE_TEXT && g_str_equal(value->text, item->valuestring)
                                 : number_of(value) == item->valuedouble)
            return true;
    if (!checker->problems)
        return false;
    Arena *arena = checker->problems->arena;
    GPtrArray *choices = words_of(arena, rule);
    const char *hint = value->kind == VALUE_TEXT ? spelling_hint(arena, value->text, choices) : "";
    return REFUSE(checker, value, "expected %s, found %s%s", join(arena, choices), describe(arena, value),
                  hint);
}

static bool refuse_key(const Checker *checker, const cJSON *properties, Value *member)
{
    if (!checker->problems)
        return false;
    Arena *arena = checker->problems->arena;
    GPtrArray *keys = words_of(arena, properties);
    const char *hint = spelling_hint(arena, member->key, keys);
    return *hint ? REFUSE(checker, member, "unknown key%s", hint)
                 : REFUSE(checker, member, "unknown key; expected %s", join(arena, keys));
}

/* This does the work of "properties" too, so every object's schema states additionalProperties. */
static bool check_members(const Checker *checker, const cJSON *schema, const cJSON *rule, Value *value)
{
    const cJSON *properties = json_get(schema, "properties");
    bool sound = true;
    FOR_VALUES (member, value->kind == VALUE_MAP ? value : NULL) {
        const cJSON *own = json_get(properties, member->key) ?: rule;
        if (follows_comma(member))
            sound = REFUSE(checker, member, "this is read as a key with no value" COMMA_ADVICE);
        else
            sound &=
                cJSON_IsFalse(own) ? refuse_key(checker, properties, member) : check(checker, own, member);
    }
    return sound;
}

static bool check_items(const Checker *checker, const cJSON *schema G_GNUC_UNUSED, const cJSON *rule,
                        Value *value)
{
    bool sound = true;
    FOR_VALUES (item, value->kind == VALUE_LIST ? value : NULL)
        sound &= check(checker, rule, item);
    return sound;
}

static bool check_required(const Checker *checker, const cJSON *schema G_GNUC_UNUSED, const cJSON *rule,
                           Value *value)
{
    bool sound = true;
    const cJSON *key = NULL;
    cJSON_ArrayForEach (key, rule)
        if (value->kind == VALUE_MAP && !value_get(value, key->valuestring))
            sound = REFUSE(checker, value, "the key %s is missing", key->valuestring);
    return sound;
}

static bool check_dependencies(const Checker *checker, const cJSON *schema G_GNUC_UNUSED, const cJSON *rule,
                               Value *value)
{
    bool sound = true;
    const cJSON *entry = NULL, *needed = NULL;
    cJSON_ArrayForEach (entry, rule) {
        Value *member = value_get(value, entry->string);
        cJSON_ArrayForEach (needed, entry)
            if (member && !value_get(value, needed->valuestring))
                sound = REFUSE(checker, member, "this needs the key %s beside it", needed->valuestring);
    }
    return sound;
}

/* The first branch is the usual one, so a value that fits none hears its complaints. */
static bool check_any_of(const Checker *checker, const cJSON *schema G_GNUC_UNUSED, const cJSON *rule,
                         Value *value)
{
    for (const cJSON *branch = rule->child->next; branch; branch = branch->next)
        if (fits(checker, branch, value))
            return true;
    return check(checker, rule->child, value);
}

/* A schema with oneOf or pattern, or under not, says in its $comment what is expected. */
static bool refuse_by_comment(const Checker *checker, const cJSON *schema, Value *value)
{
    return REFUSE(checker, value, "%s", json_string(schema, "$comment"));
}

static bool check_one_of(const Checker *checker, const cJSON *schema, const cJSON *rule, Value *value)
{
    int fitting = 0;
    const cJSON *branch = NULL;
    cJSON_ArrayForEach (branch, rule)
        fitting += fits(checker, branch, value);
    return fitting == 1 || refuse_by_comment(checker, schema, value);
}

static bool check_not(const Checker *checker, const cJSON *schema G_GNUC_UNUSED, const cJSON *rule,
                      Value *value)
{
    return !fits(checker, rule, value) || refuse_by_comment(checker, rule, value);
}

static bool check_pattern(const Checker *checker, const cJSON *schema, const cJSON *rule, Value *value)
{
    /* Compiling a pattern costs more than all else here, and most values fail a placeholder's at once. */
    bool may_match = !g_str_has_prefix(rule->valuestring, "^\\$") || (value->text && *value->text == '$');
    return value->kind != VALUE_TEXT ||
           (may_match && g_regex_match_simple(rule->valuestring, value->text, G_REGEX_DOLLAR_ENDONLY, 0)) ||
           refuse_by_comment(checker, schema, value);
}

static bool check_length(const Checker *checker, const cJSON *schema G_GNUC_UNUSED, const cJSON *rule,
                         Value *value)
{
    g_assert(rule->valueint == 1);
    bool is_empty = g_str_equal(rule->string, "minItems") ? value->kind == VALUE_LIST && !value->count
                                                          : value->kind == VALUE_TEXT && !*value->text;
    return !is_empty || REFUSE(checker, value, "this cannot be empty");
}

static bool check_bound(const Checker *checker, const cJSON *schema G_GNUC_UNUSED, const cJSON *rule,
                        Value *value)
{
    bool is_minimum = g_str_equal(rule->string, "minimum");
    bool is_past = is_minimum ? number_of(value) < rule->valuedouble : number_of(value) > rule->valuedouble;
    return !is_past || REFUSE(checker, value, "expected %s %d, found %s", is_minimum ? "at least" : "at most",
                              rule->valueint, value->text);
}

static bool check_reference(const Checker *checker, const cJSON *schema G_GNUC_UNUSED, const cJSON *rule,
                            Value *value)
{
    const cJSON *target =
        json_get(json_get(checker->root, "definitions"), strrchr(rule->valuestring, '/') + 1);
    g_assert(target);
    return check(checker, target, value);
}

static Keyword *find_keyword(const char *name)
{
    static const struct {
        const char *name;
        Keyword *check;
    } keywords[] = {
        {"type", check_type},
        {"$ref", check_reference},
        {"description"},
        {"$comment"},
        {"anyOf", check_any_of},
        {"pattern", check_pattern},
        {"minLength", check_length},
        {"properties"},
        {"additionalProperties", check_members},
        {"required", check_required},
        {"items", check_items},
        {"minItems", check_length},
        {"enum", check_enum},
        {"dependencies", check_dependencies},
        {"oneOf", check_one_of},
        {"not", check_not},
        {"minimum", check_bound},
        {"maximum", check_bound},
        {"$schema"},
        {"title"},
        {"definitions"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(keywords); i++)
        if (*name == *keywords[i].name && g_str_equal(name, keywords[i].name))
            return keywords[i].check;
    g_error("a schema uses the keyword %s, which nothing checks", name);
}

static bool check(const Checker *checker, const cJSON *schema, Value *value)
{
    bool sound = true;
    const cJSON *rule = NULL;
    cJSON_ArrayForEach (rule, schema) {
        Keyword *keyword = find_keyword(rule->string);
        sound &= !keyword || keyword(checker, schema, rule, value);
        /* More complaints about a value of the wrong type would only confuse. */
        if (!sound && (keyword == check_type || !checker->problems))
            break;
    }
    return sound;
}

bool schema_check(const cJSON *schema, Value *value, Problems *problems)
{
    return check(&(Checker){schema, problems}, schema, value);
}
