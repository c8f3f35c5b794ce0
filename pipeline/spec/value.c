#include "pipeline/spec/value.h"

enum { MAX_PROBLEMS = 1000, MAX_SHOWN_KEY = 100 };

Value *value_new(Arena *arena, ValueKind kind, int line, const char *text)
{
    Value *value = ARENA_NEW(arena, Value);
    *value = (Value){.kind = kind, .line = line, .text_line = line, .text = text};
    return value;
}

Value *value_copy(Arena *arena, const Value *value)
{
    Value *copy = value_new(arena, value->kind, value->line, value->text);
    copy->lines = value->lines;
    copy->text_line = value->text_line;
    FOR_VALUES (item, value)
        value_append(copy, item->key, value_copy(arena, item));
    return copy;
}

void value_append(Value *holder, const char *key, Value *value)
{
    value->parent = holder;
    value->key = key;
    value->index = holder->count++;
    value->next = NULL;
    *(holder->last ? &holder->last->next : &holder->first) = value;
    holder->last = value;
}

void value_detach(Value *value)
{
    Value *holder = value->parent, *item = holder->first;
    holder->first = holder->last = NULL;
    holder->count = 0;
    for (Value *next; item; item = next) {
        next = item->next;
        if (item != value)
            value_append(holder, item->key, item);
    }
    value->parent = value->next = NULL;
}

Value *value_first(const Value *holder)
{
    return holder ? holder->first : NULL;
}

Value *value_get(const Value *map, const char *key)
{
    if (map && map->kind == VALUE_MAP)
        FOR_VALUES (member, map)
            if (g_str_equal(member->key, key))
                return member;
    return NULL;
}

const char *value_text(const Value *map, const char *key)
{
    const Value *member = value_get(map, key);
    return member && member->kind != VALUE_NULL ? member->text : NULL;
}

bool value_is_true(const Value *value)
{
    return value && value->kind == VALUE_BOOLEAN && g_ascii_tolower(*value->text) == 't';
}

bool value_is_scalar(const Value *value)
{
    return value->kind != VALUE_LIST && value->kind != VALUE_MAP;
}

size_t value_weight(const Value *value)
{
    size_t bytes = sizeof(Value) + (value->text ? strlen(value->text) : 0);
    FOR_VALUES (item, value)
        bytes += value_weight(item) + (item->key ? strlen(item->key) : 0);
    return bytes;
}

int value_depth(const Value *value)
{
    int deepest = 0;
    FOR_VALUES (item, value) {
        int depth = value_depth(item);
        deepest = MAX(deepest, depth);
    }
    return deepest + 1;
}

void value_print_path(const Value *value, GString *out)
{
    if (!value->parent)
        return;
    value_print_path(value->parent, out);
    if (!value->key) {
        g_string_append_printf(out, "[%u]", value->index);
        return;
    }
    if (value->parent->parent)
        g_string_append_c(out, '.');
    const char *c = value->key;
    for (int shown = 0; *c && shown < MAX_SHOWN_KEY; shown++, c = g_utf8_next_char(c))
        g_string_append_unichar(out, g_ascii_iscntrl(*c) ? ' ' : g_utf8_get_char(c));
}

/* YAML's numbers that JSON spells another way, such as +1 and 007, are shown as the text they stand for. */
static cJSON *number_to_json(const char *text)
{
    const char *digits = text + (*text == '-'), *point = strchr(text, '.');
    bool is_json = g_ascii_isdigit(*digits) && !(*digits == '0' && g_ascii_isdigit(digits[1])) &&
                   (!point || g_ascii_isdigit(point[1]));
    g_autofree char *shortest = g_strdup_printf("%.15g", g_ascii_strtod(text, NULL));
    return is_json && g_str_equal(shortest, text) ? cJSON_CreateRaw(text) : cJSON_CreateString(text);
}

cJSON *value_to_json(const Value *value)
{
    if (value->kind == VALUE_NULL)
        return cJSON_CreateNull();
    if (value->kind == VALUE_BOOLEAN)
        return cJSON_CreateBool(value_is_true(value));
    if (value_is_scalar(value))
        return value->kind == VALUE_NUMBER ? number_to_json(value->text) : cJSON_CreateString(value->text);
    cJSON *json = value->kind == VALUE_MAP ? cJSON_CreateObject() : cJSON_CreateArray();
    FOR_VALUES (item, value)
        if (item->key)
            cJSON_AddItemToObject(json, item->key, value_to_json(item));
        else
            cJSON_AddItemToArray(json, value_to_json(item));
    return json;
}

void problems_print_place(const Problems *problems, const Value *value, GString *out)
{
    value_print_path(value, out);
    if (problems->copy)
        g_string_append_printf(out, value->parent ? " with %s" : "%s", problems->copy);
}

void problems_add(Problems *problems, const char *message)
{
    Arena *arena = problems->arena;
    problems->messages = problems->messages ?: arena_list(arena);
    if (problems->count < MAX_PROBLEMS)
        g_ptr_array_add(problems->messages, arena_own(arena, g_utf8_make_valid(message, -1), g_free));
    else if (problems->count == MAX_PROBLEMS)
        g_ptr_array_add(problems->messages,
                        arena_printf(arena, "%s: too many errors to show", problems->path));
    problems->count++;
}

G_GNUC_PRINTF(4, 0)
static void add_message(Problems *problems, int line, const char *place, const char *format,
                        va_list arguments)
{
    g_autofree char *what = g_strdup_vprintf(format, arguments);
    g_autofree char *message =
        g_strdup_printf("%s:%d: %s%s%s", problems->path, line, place, *place ? ": " : "", what);
    problems_add(problems, message);
}

bool complain(Problems *problems, Value *value, const char *format, ...)
{
    g_autoptr(GString) place = g_string_new(NULL);
    problems_print_place(problems, value, place);
    va_list arguments;
    va_start(arguments, format);
    add_message(problems, value->line, place->str, format, arguments);
    va_end(arguments);
    for (; value; value = value->parent)
        value->flawed = true;
    return false;
}

bool complain_at_line(Problems *problems, int line, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    add_message(problems, line, "", format, arguments);
    va_end(arguments);
    return false;
}

bool value_check_keys(Value *map, Problems *problems)
{
    enum { FEW = 16 };
    g_autoptr(GHashTable) seen = map->count > FEW ? g_hash_table_new(g_str_hash, g_str_equal) : NULL;
    bool sound = true;
    FOR_VALUES (member, map) {
        const Value *first = seen ? g_hash_table_lookup(seen, member->key) : value_get(map, member->key);
        if (!first)
            g_hash_table_insert(seen, (char *)member->key, member);
        else if (first != member)
            sound = complain(problems, member, "this key is given twice, first on line %d", first->line);
    }
    return sound;
}
