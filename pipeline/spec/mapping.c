#include "pipeline/spec/mapping.h"

#include "base/spelling.h"

typedef enum { STEP_RENAME, STEP_MOVE, STEP_DROP, STEP_DEFAULT, STEP_KINDS } StepKind;

static const char *const step_names[STEP_KINDS] = {"rename", "move", "drop", "default"};

typedef struct {
    StepKind kind;
    GPtrArray *path, *destination; /* strings; "*" is every item or member */
    guint shared;                  /* how many parts lead to the value that the step works within */
    const Value *value;            /* a default */
    const char *place;             /* its file and line */
} Step;

typedef struct {
    const char *to, *path;
    GPtrArray *steps;
} Mapping;

struct Mappings {
    Arena *arena;
    GHashTable *by_version;
    GPtrArray *versions; /* SPEC_VERSION, and those that are mapped */
};

Mappings *mappings_new(Arena *arena)
{
    Mappings *mappings = ARENA_NEW(arena, Mappings);
    GHashTable *by_version = g_hash_table_new(g_str_hash, g_str_equal);
    arena_own(arena, by_version, (GDestroyNotify)g_hash_table_unref);
    *mappings = (Mappings){arena, by_version, arena_list_of(arena, SPEC_VERSION, NULL)};
    return mappings;
}

static bool is_any(const char *part)
{
    return g_str_equal(part, "*");
}

/* "a.b", or a list of parts for keys that hold dots. NULL after a complaint. */
static GPtrArray *read_path(Arena *arena, Value *written, Problems *problems)
{
    GPtrArray *parts = arena_list(arena);
    for (char *rest = arena_strdup(arena, written->text); rest;)
        g_ptr_array_add(parts, strsep(&rest, "."));
    FOR_VALUES (part, written)
        g_ptr_array_add(parts, (char *)part->text);
    bool sound = parts->len <= MAX_VALUE_DEPTH && !is_any(parts->pdata[parts->len - 1]);
    FOR_EACH (char, part, parts)
        sound &= *part != '\0';
    if (!sound)
        complain(problems, written, "expected a path that ends in a key, such as datasets.*.name");
    return sound ? parts : NULL;
}

/* A value moves within the item that the last * of its path stands for. */
static bool check_move(Step *step, Value *written, Problems *problems)
{
    step->shared = 0;
    FOR_EACH (char, part, step->path)
        if (is_any(part))
            step->shared = part_index + 1;
    bool sound = step->destination->len > step->shared;
    FOR_EACH (char, part, step->destination)
        sound &= part_index < step->shared ? g_str_equal(part, step->path->pdata[part_index]) : !is_any(part);
    return sound || complain(problems, written, "both paths must be the same up to the last *");
}

static bool read_step(Arena *arena, Value *written, Step *step, Problems *problems)
{
    while (!value_get(written, step_names[step->kind]))
        step->kind++;
    step->place = arena_printf(arena, "%s:%d", problems->path, written->line);
    step->value = value_get(written, "value");
    step->path = read_path(arena, value_get(written, step_names[step->kind]), problems);
    if (!step->path)
        return false;
    step->shared = step->path->len - 1;
    Value *to = value_get(written, "to");
    if (step->kind == STEP_DROP || step->kind == STEP_DEFAULT)
        return !to || complain(problems, to, "only rename and move take this key");
    if (step->kind == STEP_MOVE)
        return (step->destination = read_path(arena, to, problems)) && check_move(step, to, problems);
    if (to->kind != VALUE_TEXT)
        return complain(problems, to, "expected the key's new name");
    step->destination = arena_concat(arena, step->path, NULL);
    step->destination->pdata[step->shared] = (char *)to->text;
    return true;
}

static bool check_versions(const Mappings *mappings, Value *from, const char *to, Problems *problems)
{
    const Mapping *other = g_hash_table_lookup(mappings->by_version, from->text);
    if (other)
        return complain(problems, from, "version %s is mapped already, in %s", from->text, other->path);
    if (g_str_equal(from->text, SPEC_VERSION))
        return complain(problems, from, "version " SPEC_VERSION " is the current one, and needs no mapping");
    while (!g_str_equal(to, from->text) && (other = g_hash_table_lookup(mappings->by_version, to)))
        to = other->to;
    return !g_str_equal(to, from->text) ||
           complain(problems, from, "the mappings lead from version %s back to itself", to);
}

bool mappings_add(Mappings *mappings, Value *document, Problems *problems)
{
    enum { MAX_MAPPINGS = 1000 };
    if (mappings->versions->len > MAX_MAPPINGS)
        return complain(problems, document, "a bundle may have at most %d version mappings", MAX_MAPPINGS);
    Arena *arena = mappings->arena;
    Mapping *mapping = ARENA_NEW(arena, Mapping);
    *mapping = (Mapping){value_text(document, "to"), problems->path, arena_list(arena)};
    Value *from = value_get(document, "from");
    bool sound = check_versions(mappings, from, mapping->to, problems);
    FOR_VALUES (written, value_get(document, "steps")) {
        Step *step = ARENA_NEW(arena, Step);
        sound &= read_step(arena, written, step, problems);
        g_ptr_array_add(mapping->steps, step);
    }
    if (sound) {
        g_hash_table_insert(mappings->by_version, (char *)from->text, mapping);
        g_ptr_array_add(mappings->versions, (char *)from->text);
    }
    return sound;
}

static bool is_index(const char *part, guint index)
{
    guint64 number = 0;
    return g_ascii_isdigit(*part) && g_ascii_string_to_unsigned(part, 10, 0, G_MAXUINT, &number, NULL) &&
           number == index;
}

static Value *child_of(const Value *holder, const char *part)
{
    FOR_VALUES (item, holder)
        if (item->key ? g_str_equal(item->key, part) : is_index(part, item->index))
            return item;
    return NULL;
}

/* Puts `value` at the step's destination, making the maps and lists on the way. */
static bool put(const Step *step, Value *holder, Value *value, Problems *problems)
{
    const GPtrArray *parts = step->destination;
    /* Moves could otherwise nest a value without bound. */
    if (parts->len + value_depth(value) > MAX_VALUE_DEPTH)
        return complain(problems, holder, "the mapping at %s nests a value too deep", step->place);
    for (guint i = step->shared; i < parts->len; i++) {
        const char *part = parts->pdata[i];
        Value *next = child_of(holder, part);
        bool is_last = i + 1 == parts->len;
        if (next && is_last)
            return complain(problems, next, "the mapping at %s would put another value here", step->place);
        if (!next && holder->kind != VALUE_MAP &&
            !(holder->kind == VALUE_LIST && is_index(part, holder->count)))
            return complain(problems, holder, "the mapping at %s cannot put %s in this", step->place, part);
        if (!next) {
            ValueKind kind = !is_last && is_index(parts->pdata[i + 1], 0) ? VALUE_LIST : VALUE_MAP;
            next = is_last ? value : value_new(problems->arena, kind, value->line, NULL);
            value_append(holder, holder->kind == VALUE_MAP ? part : NULL, next);
        }
        holder = next;
    }
    return true;
}

static void set_lines(Value *value, int line)
{
    value->line = value->text_line = line;
    value->lines = value->lines == LINES_KEPT ? LINES_ONE : value->lines;
    FOR_VALUES (item, value)
        set_lines(item, line);
}

typedef struct {
    Problems *problems;
    size_t added_bytes;
} Mapper;

static bool add_default(Mapper *mapper, const Step *step, Value *map)
{
    mapper->added_bytes += value_weight(step->value);
    if (mapper->added_bytes > MAX_VALUE_BYTES)
        return complain(mapper->problems, map, "the defaults at %s make the spec too large", step->place);
    Value *value = value_copy(mapper->problems->arena, step->value);
    set_lines(value, map->line);
    value_append(map, step->path->pdata[step->shared], value);
    return true;
}

static bool work_within(Mapper *mapper, const Step *step, Value *holder)
{
    Value *value = holder;
    for (guint i = step->shared; i < step->path->len; i++)
        value = child_of(value, step->path->pdata[i]);
    if (step->kind == STEP_DEFAULT)
        return value || holder->kind != VALUE_MAP || add_default(mapper, step, holder);
    if (!value)
        return true;
    value_detach(value);
    return step->kind == STEP_DROP || put(step, holder, value, mapper->problems);
}

static bool apply_step(Mapper *mapper, const Step *step, Value *value, guint depth)
{
    if (!value)
        return true;
    if (depth == step->shared)
        return work_within(mapper, step, value);
    const char *part = step->path->pdata[depth];
    if (!is_any(part))
        return apply_step(mapper, step, child_of(value, part), depth + 1);
    bool sound = true;
    FOR_VALUES (item, value)
        sound &= apply_step(mapper, step, item, depth + 1);
    return sound;
}

bool mappings_apply(const Mappings *mappings, Value *spec, Problems *problems)
{
    Value *written = value_get(spec, "version");
    const char *version = value_text(spec, "version");
    if (!version)
        return complain(problems, written ?: spec, "expected a version: the current one is " SPEC_VERSION);
    Mapper mapper = {problems};
    while (!g_str_equal(version, SPEC_VERSION)) {
        const Mapping *mapping = g_hash_table_lookup(mappings->by_version, version);
        if (!mapping)
            return complain(problems, written,
                            "no mapping in version_mappings/ leads from version %s to the current one, %s%s",
                            version, SPEC_VERSION,
                            spelling_hint(problems->arena, version, mappings->versions));
        FOR_EACH (Step, step, mapping->steps)
            if (!apply_step(&mapper, step, spec, 0))
                return false;
        version = mapping->to;
    }
    written->kind = VALUE_NUMBER;
    written->text = SPEC_VERSION;
    return true;
}
