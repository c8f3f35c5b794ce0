/* Arrays as sets. The results are positions, for list_select, so they serve for items of any type. */
#include "engine/functions/nested.h"

#include <xxhash.h>

/* Bytes that tell a value from every other of its type. */
static void append_identity(const Nested *nested, idx_t row, GString *out)
{
    LeafBuffer buffer;
    bool is_null = value_is_null(&nested->values, row);
    g_string_append_c(out, is_null);
    if (is_null)
        return;
    if (nested->type == DUCKDB_TYPE_STRUCT) {
        for (idx_t i = 0; i < nested->child_count; i++)
            append_identity(&nested->children[i], row, out);
    } else if (nested->type == DUCKDB_TYPE_LIST) {
        duckdb_list_entry list = ((duckdb_list_entry *)nested->values.data)[row];
        g_string_append_len(out, (const char *)&list.length, sizeof list.length);
        for (idx_t i = 0; i < list.length; i++)
            append_identity(nested->children, list.offset + i, out);
    } else {
        Text bytes = nested_leaf_bytes(nested, row, &buffer);
        gssize length = (gssize)text_length(bytes);
        g_string_append_len(g_string_append_len(out, (const char *)&length, sizeof length), bytes.at, length);
    }
}

typedef struct {
    const GString *identities;
    size_t start, length;
    bool in_other, taken;
} Item;

static guint hash_item(const void *key)
{
    const Item *item = key;
    return (guint)XXH3_64bits(item->identities->str + item->start, item->length);
}

static gboolean items_equal(const void *first, const void *second)
{
    const Item *a = first, *b = second;
    return a->length == b->length &&
           memcmp(a->identities->str + a->start, b->identities->str + b->start, a->length) == 0;
}

/* The set's item for a value, which is `spare` if the value is new. */
static Item *find_or_add(GHashTable *set, GString *identities, const Nested *values, idx_t row, Item *spare)
{
    *spare = (Item){identities, identities->len};
    append_identity(values, row, identities);
    /* To Spark, -0.0 is another item than 0.0, though not within an item. */
    if (!value_is_null(&values->values, row) &&
        (values->type == DUCKDB_TYPE_DOUBLE || values->type == DUCKDB_TYPE_FLOAT)) {
        double number = values->type == DUCKDB_TYPE_FLOAT ? ((float *)values->values.data)[row]
                                                          : ((double *)values->values.data)[row];
        g_string_append_c(identities, number == 0 && signbit(number));
    }
    spare->length = identities->len - spare->start;
    Item *known = g_hash_table_lookup(set, spare);
    if (!known)
        g_hash_table_add(set, spare);
    return known ? known : spare;
}

/* Two arrays and a BOOLEAN: where each value of the first comes first, if its being in the second is as
 * stated. */
static void first_positions(Call *call)
{
    duckdb_list_entry own = ARGUMENT(call, 0, duckdb_list_entry),
                      other = ARGUMENT(call, 1, duckdb_list_entry);
    g_autofree Item *items = g_new(Item, own.length + other.length);
    g_autoptr(GHashTable) set = g_hash_table_new(hash_item, items_equal);
    for (idx_t i = 0; i < other.length; i++)
        find_or_add(set, call->text, call_nested(call, 1)->children, other.offset + i, &items[own.length + i])
            ->in_other = true;
    return_list(call);
    for (idx_t i = 0; i < own.length; i++) {
        Item *item = find_or_add(set, call->text, call_nested(call, 0)->children, own.offset + i, &items[i]);
        if (!item->taken && item->in_other == ARGUMENT(call, 2, bool))
            return_number_item(call, (int64_t)i + 1);
        item->taken = true;
    }
}

const Scalar set_scalars[] = {
    {"weir_first_positions", "aab>L", first_positions},
    {NULL},
};
