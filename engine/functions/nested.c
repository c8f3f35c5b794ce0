#include "engine/functions/nested.h"

#include <math.h>

static void describe(Arena *arena, duckdb_vector vector, Nested *nested)
{
    duckdb_logical_type type = duckdb_vector_get_column_type(vector);
    duckdb_type id = duckdb_get_type_id(type);
    idx_t count = id == DUCKDB_TYPE_STRUCT ? duckdb_struct_type_child_count(type) : id == DUCKDB_TYPE_LIST;
    duckdb_destroy_logical_type(&type);
    *nested = (Nested){id, values_of(vector, id == DUCKDB_TYPE_DECIMAL),
                       arena_alloc(arena, count * sizeof(Nested)), count};
    for (idx_t i = 0; i < count; i++)
        describe(arena,
                 id == DUCKDB_TYPE_LIST ? duckdb_list_vector_get_child(vector)
                                        : duckdb_struct_vector_get_child(vector, i),
                 &nested->children[i]);
}

const Nested *call_nested(Call *call, int index)
{
    if (!call->nested) {
        call->nested = arena_alloc(call->arena, call->count * sizeof(Nested));
        for (int i = 0; i < call->count; i++)
            describe(call->arena, call->inputs[i].vector, &call->nested[i]);
    }
    return &call->nested[index];
}

static Text narrow_bytes(int32_t value, LeafBuffer *buffer)
{
    buffer->narrow = value;
    return (Text){buffer->bytes, buffer->bytes + sizeof value};
}

static Text wide_bytes(int64_t value, LeafBuffer *buffer)
{
    buffer->wide = value;
    return (Text){buffer->bytes, buffer->bytes + sizeof value};
}

/* As Java's BigInteger: the highest byte first, and no more bytes than the sign needs. */
static Text decimal_bytes(Int128 value, LeafBuffer *buffer)
{
    char *end = buffer->bytes + sizeof value, *at = end;
    do {
        *--at = (char)value;
        value >>= 8;
    } while (value != ((signed char)*at < 0 ? -1 : 0));
    return (Text){at, end};
}

/* There is one NaN, and adding zero turns -0.0 into 0.0. */
static Text floating_bytes(double value, bool single, LeafBuffer *buffer)
{
    double wide = isnan(value) ? NAN : value + 0.0;
    float narrow = single ? (float)wide : 0;
    size_t size = single ? sizeof narrow : sizeof wide;
    memcpy(buffer->bytes, single ? (void *)&narrow : (void *)&wide, size);
    return (Text){buffer->bytes, buffer->bytes + size};
}

Text nested_leaf_bytes(const Nested *leaf, idx_t row, LeafBuffer *buffer)
{
    const void *data = leaf->values.data;
    switch (leaf->type) {
    case DUCKDB_TYPE_BOOLEAN:
    case DUCKDB_TYPE_TINYINT:
        return narrow_bytes(((const int8_t *)data)[row], buffer);
    case DUCKDB_TYPE_SMALLINT:
        return narrow_bytes(((const int16_t *)data)[row], buffer);
    case DUCKDB_TYPE_INTEGER:
    case DUCKDB_TYPE_DATE:
        return narrow_bytes(((const int32_t *)data)[row], buffer);
    case DUCKDB_TYPE_FLOAT:
        return floating_bytes(((const float *)data)[row], true, buffer);
    case DUCKDB_TYPE_DOUBLE:
        return floating_bytes(((const double *)data)[row], false, buffer);
    case DUCKDB_TYPE_DECIMAL:
        return leaf->values.stored_as == DUCKDB_TYPE_HUGEINT
                   ? decimal_bytes(value_decimal(&leaf->values, row), buffer)
                   : wide_bytes((int64_t)value_decimal(&leaf->values, row), buffer);
    case DUCKDB_TYPE_VARCHAR:
    case DUCKDB_TYPE_BLOB:
        return string_text((const duckdb_string_t *)data + row);
    default:
        return wide_bytes(((const int64_t *)data)[row], buffer);
    }
}
