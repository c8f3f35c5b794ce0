#include "engine/files/slot.h"

/* Folds in place, from `name` to `key`, which may be the same bytes. A leading _ counts: _id is not id. */
static bool fold_bytes(Text name, char *key)
{
    bool has_letter = false, is_ascii = true;
    for (const char *at = name.at; at < name.end; at++) {
        is_ascii = is_ascii && !(*at & 0x80);
        if (*at == ' ' || (has_letter && (*at == '_' || *at == '-' || *at == '\n')))
            continue;
        has_letter = has_letter || *at != '_';
        *key++ = g_ascii_tolower(*at);
    }
    *key = '\0';
    return is_ascii;
}

static bool fold_ascii(Text name, char *key, size_t room)
{
    return text_length(name) < room && fold_bytes(name, key);
}

char *slot_fold_name(Text name)
{
    enum { FIRST_ACCENT = 0x300, LAST_ACCENT = 0x36F };
    g_autofree char *valid = g_utf8_make_valid(name.at, (gssize)text_length(name));
    g_autofree char *lower = g_utf8_casefold(valid, -1),
                    *parts = g_utf8_normalize(lower, -1, G_NORMALIZE_ALL);
    GString *key = g_string_new(NULL);
    for (const char *at = parts; *at; at = g_utf8_next_char(at)) {
        gunichar c = g_utf8_get_char(at);
        if ((c < FIRST_ACCENT || c > LAST_ACCENT) && g_unichar_type(c) != G_UNICODE_FORMAT)
            g_string_append_unichar(key, c);
    }
    fold_bytes(text_in(key), key->str);
    return g_string_free(key, FALSE);
}

static void init_slot(Arena *arena, Slot *slot, const Type *type, const char *path)
{
    guint count = list_length(type->fields) + (type->key != NULL) + (type->element != NULL);
    *slot = (Slot){type, path, arena_alloc(arena, count * sizeof(Slot)), count};
    if (type->key)
        init_slot(arena, &slot->children[0], type->key, path);
    if (type->element)
        init_slot(arena, &slot->children[count - 1], type->element, arena_printf(arena, "%s[]", path));
    if (type->kind != TYPE_STRUCT)
        return;
    slot->by_name = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    arena_own(arena, slot->by_name, (GDestroyNotify)g_hash_table_unref);
    FOR_EACH (Field, field, type->fields) {
        Slot *child = &slot->children[field_index];
        init_slot(arena, child, field->type,
                  path ? arena_printf(arena, "%s.%s", path, field->name) : field->name);
        char *key = slot_fold_name(text_of(field->name));
        child->name = field->name;
        child->namesake = g_hash_table_lookup(slot->by_name, key);
        g_hash_table_insert(slot->by_name, key, child);
    }
}

Slot *slots_new(Arena *arena, const Type *schema)
{
    Slot *row = ARENA_NEW(arena, Slot);
    init_slot(arena, row, schema, NULL);
    return row;
}

static duckdb_logical_type struct_type(const GPtrArray *fields)
{
    g_autofree duckdb_logical_type *types = g_new(duckdb_logical_type, fields->len);
    g_autofree const char **names = g_new(const char *, fields->len);
    FOR_EACH (Field, field, fields) {
        types[field_index] = slot_duckdb_type(field->type);
        names[field_index] = field->name;
    }
    duckdb_logical_type type = duckdb_create_struct_type(types, names, fields->len);
    for (guint i = 0; i < fields->len; i++)
        duckdb_destroy_logical_type(&types[i]);
    return type;
}

duckdb_logical_type slot_duckdb_type(const Type *type)
{
    static const duckdb_type simple[] = {
        [TYPE_BOOLEAN] = DUCKDB_TYPE_BOOLEAN,     [TYPE_TINYINT] = DUCKDB_TYPE_TINYINT,
        [TYPE_SMALLINT] = DUCKDB_TYPE_SMALLINT,   [TYPE_INT] = DUCKDB_TYPE_INTEGER,
        [TYPE_BIGINT] = DUCKDB_TYPE_BIGINT,       [TYPE_FLOAT] = DUCKDB_TYPE_FLOAT,
        [TYPE_DOUBLE] = DUCKDB_TYPE_DOUBLE,       [TYPE_STRING] = DUCKDB_TYPE_VARCHAR,
        [TYPE_BINARY] = DUCKDB_TYPE_BLOB,         [TYPE_DATE] = DUCKDB_TYPE_DATE,
        [TYPE_TIMESTAMP] = DUCKDB_TYPE_TIMESTAMP, [TYPE_TIMESTAMP_NTZ] = DUCKDB_TYPE_TIMESTAMP,
    };
    if (type->kind == TYPE_DECIMAL)
        return duckdb_create_decimal_type(type->precision, type->scale);
    if (type->kind == TYPE_STRUCT)
        return struct_type(type->fields);
    if (!type->element)
        return duckdb_create_logical_type(simple[type->kind]);
    duckdb_logical_type key = type->key ? slot_duckdb_type(type->key) : NULL;
    duckdb_logical_type element = slot_duckdb_type(type->element);
    duckdb_logical_type whole = key ? duckdb_create_map_type(key, element) : duckdb_create_list_type(element);
    duckdb_destroy_logical_type(&key);
    duckdb_destroy_logical_type(&element);
    return whole;
}

static duckdb_vector child_vector(const Slot *slot, guint index)
{
    if (slot->type->kind == TYPE_STRUCT)
        return duckdb_struct_vector_get_child(slot->vector, index);
    duckdb_vector entries = duckdb_list_vector_get_child(slot->vector);
    return slot->type->kind == TYPE_MAP ? duckdb_struct_vector_get_child(entries, index) : entries;
}

void slot_attach(Slot *slot, duckdb_vector vector)
{
    slot->vector = vector;
    slot->values = slot->type->kind == TYPE_STRUCT ? NULL : duckdb_vector_get_data(vector);
    for (guint i = 0; i < slot->child_count; i++)
        slot_attach(&slot->children[i], child_vector(slot, i));
}

void slot_share(Slot *slot, duckdb_vector vector)
{
    duckdb_vector_reference_vector(slot->vector, vector);
}

void slots_end_chunk(Slot *row)
{
    if (row->entries)
        duckdb_list_vector_set_size(row->vector, row->entries);
    row->entries = row->capacity = 0;
    for (guint i = 0; i < row->child_count; i++)
        slots_end_chunk(&row->children[i]);
}

Slot *slot_find(const Slot *slot, Text name)
{
    char short_key[64];
    if (memchr(name.at, '\0', text_length(name)))
        return NULL;
    g_autofree char *long_key = fold_ascii(name, short_key, sizeof short_key) ? NULL : slot_fold_name(name);
    Slot *first = g_hash_table_lookup(slot->by_name, long_key ? long_key : short_key);
    if (!first || !first->namesake)
        return first;
    g_autofree char *written = g_strndup(name.at, text_length(name));
    for (Slot *field = first; field; field = field->namesake)
        if (name_equal(field->name, written))
            return field;
    return NULL;
}

idx_t slot_add_entry(Slot *slot)
{
    if (slot->entries == slot->capacity) {
        slot->capacity = MAX(2 * slot->capacity, duckdb_vector_size());
        duckdb_list_vector_set_size(slot->vector, slot->entries);
        if (duckdb_list_vector_reserve(slot->vector, slot->capacity) != DuckDBSuccess)
            g_error("no memory for the entries of %s", slot->path);
        slot_attach(slot, slot->vector);
    }
    return slot->entries++;
}

void slot_set_entries(Slot *slot, idx_t index, idx_t first)
{
    ((duckdb_list_entry *)slot->values)[index] = (duckdb_list_entry){first, slot->entries - first};
}

void slot_set_null(Slot *slot, idx_t index)
{
    duckdb_vector_ensure_validity_writable(slot->vector);
    duckdb_validity_set_row_invalid(duckdb_vector_get_validity(slot->vector), index);
    if (slot->type->element)
        slot_set_entries(slot, index, slot->entries);
    else
        for (guint i = 0; i < slot->child_count; i++)
            slot_set_null(&slot->children[i], index);
}

void slot_clear(Slot *slot, idx_t index)
{
    uint64_t *validity = slot->vector ? duckdb_vector_get_validity(slot->vector) : NULL;
    if (validity)
        duckdb_validity_set_row_valid(validity, index);
    for (guint i = 0; slot->type->kind == TYPE_STRUCT && i < slot->child_count; i++)
        slot_clear(&slot->children[i], index);
}

void slot_set_inferred(Slot *slot)
{
    slot->is_inferred = true;
    for (guint i = 0; i < slot->child_count; i++)
        slot_set_inferred(&slot->children[i]);
}

void slot_set_spelling(Slot *slot, Spelling *spelling)
{
    slot->spelling = spelling;
    for (guint i = 0; i < slot->child_count; i++)
        slot_set_spelling(&slot->children[i], spelling);
}

void slot_set_bytes(Slot *slot, idx_t index, Text bytes)
{
    duckdb_string_t *value = (duckdb_string_t *)slot->values + index;
    size_t length = text_length(bytes);
    if (length > sizeof value->value.inlined.inlined) {
        duckdb_vector_assign_string_element_len(slot->vector, index, bytes.at, length);
        return;
    }
    *value = (duckdb_string_t){.value.inlined.length = length};
    memcpy(value->value.inlined.inlined, bytes.at, length);
}
