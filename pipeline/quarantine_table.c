#include "pipeline/quarantine_table.h"

#include "base/name_part.h"

const Type *quarantine_schema(Arena *arena)
{
    static const struct {
        const char *name;
        TypeKind kind;
        const char *comment;
    } columns[] = {
        [QUARANTINE_SOURCE_FILE] = {"source_file", TYPE_STRING, "The file that the record came from"},
        [QUARANTINE_LINE] = {"line", TYPE_BIGINT, "Where in that file a malformed record begins"},
        [QUARANTINE_KIND] = {"kind", TYPE_STRING, "malformed, expectation or invalid"},
        [QUARANTINE_REASON] = {"reason", TYPE_STRING, "Why the record was rejected"},
        [QUARANTINE_RECORD] = {"record", TYPE_STRING, "The text as it was read, or the row as JSON"},
        [QUARANTINE_FLOW] = {"flow", TYPE_STRING, "The flow that rejected it"},
        [QUARANTINE_UPDATE_ID] = {"update_id", TYPE_STRING, "The update in which it did"},
        [QUARANTINE_TIME] = {"quarantined_at", TYPE_TIMESTAMP, "When it did"},
    };
    GPtrArray *fields = arena_list(arena);
    for (size_t i = 0; i < G_N_ELEMENTS(columns); i++) {
        Field *field = field_new(arena, columns[i].name, type_simple(columns[i].kind));
        field->comment = columns[i].comment;
        g_ptr_array_add(fields, field);
    }
    return type_struct(arena, fields);
}

Dataset *quarantine_owner(const Datasets *datasets, const char *full_name)
{
    if (!g_str_has_suffix(full_name, QUARANTINE_SUFFIX))
        return NULL;
    g_autofree char *name = g_strndup(full_name, strlen(full_name) - strlen(QUARANTINE_SUFFIX));
    Dataset *owner = g_hash_table_lookup(datasets->by_full_name, name);
    return owner && !dataset_is_view(owner) ? owner : NULL;
}
