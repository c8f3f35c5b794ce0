/* The aggregates weir_distinct and weir_count_distinct, over BIGINTs. DuckDB's own way is a second hash
 * table, of every pair of a group and a value. These keep each group's values together, where weeding them
 * stays in the CPU's cache. They cannot spill, so plan/distinct_in_memory.h says where they are used. */
#include "engine/functions/scalar.h"

#include "base/error.h"

enum { INLINE_VALUES = 2, MOST_COMPARED_IN_PAIRS = 16 };

/* DuckDB moves it as bytes. Values may repeat until they are weeded. */
typedef struct {
    uint32_t count;
    uint32_t capacity : 31, has_null : 1;
    union {
        int64_t inlined[INLINE_VALUES];
        int64_t *allocated;
    };
} Bag;

static inline int64_t *values_in(Bag *bag)
{
    return bag->capacity > INLINE_VALUES ? bag->allocated : bag->inlined;
}

static uint32_t weed_few(int64_t *values, uint32_t count)
{
    uint32_t kept = 0;
    for (uint32_t i = 0; i < count; i++) {
        bool is_known = false;
        for (uint32_t earlier = 0; earlier < kept; earlier++)
            is_known |= values[earlier] == values[i];
        values[kept] = values[i];
        kept += !is_known;
    }
    return kept;
}

static uint32_t weed_many(int64_t *values, uint32_t count)
{
    guint bits = g_bit_storage(count) + 1;
    size_t mask = ((size_t)1 << bits) - 1;
    g_autofree uint32_t *places = g_new0(uint32_t, mask + 1); /* from 1 */
    uint32_t kept = 0;
    for (uint32_t i = 0; i < count; i++) {
        size_t slot = (uint64_t)values[i] * UINT64_C(0x9E3779B97F4A7C15) >> (64 - bits);
        while (places[slot] && values[places[slot] - 1] != values[i])
            slot = (slot + 1) & mask;
        if (!places[slot]) {
            values[kept++] = values[i];
            places[slot] = kept;
        }
    }
    return kept;
}

static void weed(Bag *bag)
{
    bag->count = (bag->count <= MOST_COMPARED_IN_PAIRS ? weed_few : weed_many)(values_in(bag), bag->count);
}

static void resize(Bag *bag, uint32_t capacity)
{
    int64_t *values = g_new(int64_t, capacity);
    memcpy(values, values_in(bag), bag->count * sizeof *values);
    if (bag->capacity > INLINE_VALUES)
        g_free(bag->allocated);
    bag->allocated = values;
    bag->capacity = capacity;
}

/* Leaves half of it free, so that a value is weeded only a few times. */
static void make_room(Bag *bag, uint32_t more)
{
    weed(bag);
    if (bag->count + MAX(more, bag->capacity / 2U) > bag->capacity)
        resize(bag, MAX(bag->count + more, bag->capacity * (bag->capacity < 1024 ? 4U : 2U)));
}

static idx_t bag_size(G_GNUC_UNUSED duckdb_function_info info)
{
    return sizeof(Bag);
}

static void start(G_GNUC_UNUSED duckdb_function_info info, duckdb_aggregate_state state)
{
    *(Bag *)state = (Bag){.capacity = INLINE_VALUES};
}

static void destroy(duckdb_aggregate_state *states, idx_t count)
{
    for (idx_t i = 0; i < count; i++)
        if (((Bag *)states[i])->capacity > INLINE_VALUES)
            g_free(((Bag *)states[i])->allocated);
}

static void add(G_GNUC_UNUSED duckdb_function_info info, duckdb_data_chunk input,
                duckdb_aggregate_state *states)
{
    Values given = values_of(duckdb_data_chunk_get_vector(input, 0), false);
    for (idx_t row = 0, count = duckdb_data_chunk_get_size(input); row < count; row++) {
        Bag *bag = (Bag *)states[row];
        if (value_is_null(&given, row)) {
            bag->has_null = true;
            continue;
        }
        if (bag->count == bag->capacity)
            make_room(bag, 1);
        values_in(bag)[bag->count++] = ((int64_t *)given.data)[row];
    }
}

static void combine(G_GNUC_UNUSED duckdb_function_info info, duckdb_aggregate_state *sources,
                    duckdb_aggregate_state *targets, idx_t count)
{
    for (idx_t i = 0; i < count; i++) {
        Bag *source = (Bag *)sources[i], *target = (Bag *)targets[i];
        if (target->count + source->count > target->capacity)
            make_room(target, source->count);
        memcpy(values_in(target) + target->count, values_in(source), source->count * sizeof(int64_t));
        target->count += source->count;
        target->has_null |= source->has_null;
    }
}

static void give_counts(G_GNUC_UNUSED duckdb_function_info info, duckdb_aggregate_state *states,
                        duckdb_vector result, idx_t count, idx_t offset)
{
    int64_t *counts = duckdb_vector_get_data(result);
    for (idx_t i = 0; i < count; i++) {
        weed((Bag *)states[i]);
        counts[offset + i] = ((Bag *)states[i])->count;
    }
}

static void give_lists(duckdb_function_info info, duckdb_aggregate_state *states, duckdb_vector result,
                       idx_t count, idx_t offset)
{
    duckdb_list_entry *lists = (duckdb_list_entry *)duckdb_vector_get_data(result) + offset;
    idx_t size = duckdb_list_vector_get_size(result);
    for (idx_t i = 0; i < count; i++) {
        Bag *bag = (Bag *)states[i];
        weed(bag);
        lists[i] = (duckdb_list_entry){size, (idx_t)bag->count + bag->has_null};
        size += lists[i].length;
    }
    if (duckdb_list_vector_reserve(result, size) != DuckDBSuccess ||
        duckdb_list_vector_set_size(result, size) != DuckDBSuccess) {
        duckdb_aggregate_function_set_error(info, "the distinct values do not fit into a list");
        return;
    }
    duckdb_vector items = duckdb_list_vector_get_child(result);
    for (idx_t i = 0; i < count; i++) {
        Bag *bag = (Bag *)states[i];
        memcpy((int64_t *)duckdb_vector_get_data(items) + lists[i].offset, values_in(bag),
               bag->count * sizeof(int64_t));
        if (bag->has_null) {
            duckdb_vector_ensure_validity_writable(items);
            duckdb_validity_set_row_invalid(duckdb_vector_get_validity(items), lists[i].offset + bag->count);
        }
    }
}

static bool register_one(duckdb_connection connection, const char *name, bool gives_lists, GError **error)
{
    duckdb_aggregate_function function = duckdb_create_aggregate_function();
    duckdb_logical_type number = duckdb_create_logical_type(DUCKDB_TYPE_BIGINT);
    duckdb_logical_type list = duckdb_create_list_type(number);
    duckdb_aggregate_function_set_name(function, name);
    duckdb_aggregate_function_add_parameter(function, number);
    duckdb_aggregate_function_set_return_type(function, gives_lists ? list : number);
    duckdb_aggregate_function_set_functions(function, bag_size, start, add, combine,
                                            gives_lists ? give_lists : give_counts);
    duckdb_aggregate_function_set_destructor(function, destroy);
    duckdb_aggregate_function_set_special_handling(function);
    bool registered = duckdb_register_aggregate_function(connection, function) == DuckDBSuccess;
    duckdb_destroy_logical_type(&list);
    duckdb_destroy_logical_type(&number);
    duckdb_destroy_aggregate_function(&function);
    return registered || fail(error, WEIR_ERROR_INTERNAL, "cannot register %s with DuckDB", name);
}

bool distinct_aggregates_register(duckdb_connection connection, GError **error)
{
    return register_one(connection, "weir_distinct", true, error) &&
           register_one(connection, "weir_count_distinct", false, error);
}
