#include "engine/functions/scalar.h"

#include "base/error.h"
#include "engine/functions/functions.h"

/* DuckDB 2 has it, but not the header that the build may use. It does not check again that text is UTF-8. */
// NOLINTNEXTLINE(readability-redundant-declaration)
void duckdb_unsafe_vector_assign_string_element_len(duckdb_vector vector, idx_t index, const char *str,
                                                    idx_t str_len);

void return_null(Call *call)
{
    duckdb_vector_ensure_validity_writable(call->output);
    duckdb_validity_set_row_invalid(duckdb_vector_get_validity(call->output), call->row);
}

static inline void assign_text(duckdb_vector vector, duckdb_string_t *strings, idx_t row, Text text)
{
    duckdb_string_t *result = &strings[row];
    *result = (duckdb_string_t){.value.inlined.length = text_length(text)};
    if (string_is_inlined(result))
        memcpy(result->value.inlined.inlined, text.at, text_length(text));
    else
        duckdb_unsafe_vector_assign_string_element_len(vector, row, text.at, text_length(text));
}

void return_text(Call *call, Text text)
{
    assign_text(call->output, call->results, call->row, text);
}

void return_field(Call *call, guint index, Text text)
{
    const Values *field = &call->fields[index];
    field->validity[call->row / 64] |= UINT64_C(1) << call->row % 64;
    assign_text(field->vector, field->data, call->row, text);
}

void return_null_field(Call *call, guint index)
{
    duckdb_validity_set_row_invalid(call->fields[index].validity, call->row);
}

void return_buffer(Call *call)
{
    return_text(call, (Text){call->text->str, call->text->str + call->text->len});
}

void return_list(Call *call)
{
    RESULT(call, duckdb_list_entry) = (duckdb_list_entry){duckdb_list_vector_get_size(call->output), 0};
}

/* Makes room for one more item of the row's list, and returns its index. */
static idx_t add_item(Call *call)
{
    duckdb_list_entry *list = &RESULT(call, duckdb_list_entry);
    idx_t at = list->offset + list->length++;
    duckdb_list_vector_reserve(call->output, at + 1);
    duckdb_list_vector_set_size(call->output, at + 1);
    return at;
}

void return_item(Call *call, Text text)
{
    idx_t at = add_item(call);
    duckdb_unsafe_vector_assign_string_element_len(duckdb_list_vector_get_child(call->output), at, text.at,
                                                   text_length(text));
}

void return_number_item(Call *call, int64_t number)
{
    idx_t at = add_item(call);
    ((int64_t *)duckdb_vector_get_data(duckdb_list_vector_get_child(call->output)))[at] = number;
}

void call_fail(Call *call, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    if (!call->error)
        call->error = g_error_new_valist(WEIR_ERROR, WEIR_ERROR_DATA, format, arguments);
    va_end(arguments);
}

void call_refuse(Call *call, int lenient_index, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    if (ARGUMENT(call, lenient_index, bool))
        return_null(call);
    else if (!call->error)
        call->error = g_error_new_valist(WEIR_ERROR, WEIR_ERROR_DATA, format, arguments);
    va_end(arguments);
}

const char *call_excerpt(Call *call, Text text)
{
    enum { MOST_BYTES = 80 };
    g_autofree char *start = g_utf8_make_valid(text.at, (gssize)MIN(text_length(text), MOST_BYTES));
    g_string_printf(call->text, "'%s%s'", g_strdelimit(start, "\r\n", ' '),
                    text_length(text) > MOST_BYTES ? "..." : "");
    return call->text->str;
}

static guint hash_text(const void *key)
{
    const Text *text = key;
    guint hash = 0;
    for (const char *c = text->at; c < text->end; c++)
        hash = hash * 31 + (guchar)*c;
    return hash;
}

static gboolean texts_equal(const void *a, const void *b)
{
    const Text *first = a, *second = b;
    return (first->at == second->at && first->end == second->end) || texts_are_equal(*first, *second);
}

void *call_cached(Call *call, int index, void *(*make)(Text text, GError **error), GDestroyNotify destroy)
{
    Text text = call_text(call, index);
    if (call->last_made && texts_equal(&text, &call->last_text))
        return call->last_made;
    if (!call->cache)
        call->cache = g_hash_table_new_full(hash_text, texts_equal, g_free, destroy);
    void *made = g_hash_table_lookup(call->cache, &text);
    if (!made && (made = make(text, &call->error)))
        g_hash_table_insert(call->cache, g_memdup2(&text, sizeof text), made);
    call->last_text = text;
    return call->last_made = made;
}

Values values_of(duckdb_vector vector, bool is_decimal)
{
    Values values = {duckdb_vector_get_data(vector), duckdb_vector_get_validity(vector), vector};
    if (is_decimal) {
        duckdb_logical_type type = duckdb_vector_get_column_type(vector);
        values.stored_as = duckdb_decimal_internal_type(type);
        values.scale = duckdb_decimal_scale(type);
        duckdb_destroy_logical_type(&type);
    }
    return values;
}

static Values *null_fields(Arena *arena, duckdb_vector output, int count, idx_t rows)
{
    Values *fields = arena_alloc(arena, count * sizeof *fields);
    for (int i = 0; i < count; i++) {
        duckdb_vector vector = duckdb_struct_vector_get_child(output, i);
        duckdb_vector_ensure_validity_writable(vector);
        fields[i] = values_of(vector, false);
        memset(fields[i].validity, 0, (rows + 63) / 64 * sizeof(uint64_t));
    }
    return fields;
}

static void compute_rows(duckdb_function_info info, duckdb_data_chunk chunk, duckdb_vector output)
{
    const Scalar *scalar = duckdb_scalar_function_get_extra_info(info);
    idx_t count = duckdb_data_chunk_get_column_count(chunk), rows = duckdb_data_chunk_get_size(chunk);
    g_autoptr(Arena) arena = arena_new();
    Values *inputs = arena_alloc(arena, count * sizeof *inputs);
    Call call = {inputs,
                 (int)count,
                 .output = output,
                 .results = duckdb_vector_get_data(output),
                 .fields = scalar->field_count ? null_fields(arena, output, scalar->field_count, rows) : NULL,
                 .text = text_buffer_new(arena),
                 .arena = arena};
    for (idx_t i = 0, fixed = strcspn(scalar->signature, "*>"); i < count; i++)
        inputs[i] =
            values_of(duckdb_data_chunk_get_vector(chunk, i), i < fixed && scalar->signature[i] == 'n');
    for (uint64_t valid = 0; call.row < rows && !call.error; call.row++, valid >>= 1) {
        if (call.row % 64 == 0) {
            valid = UINT64_MAX;
            for (idx_t i = 0; i < count && !scalar->sees_nulls; i++)
                valid &= call.inputs[i].validity ? call.inputs[i].validity[call.row / 64] : UINT64_MAX;
        }
        buffer_clear(call.text);
        (valid & 1 ? scalar->compute : return_null)(&call);
    }
    if (call.error)
        duckdb_scalar_function_set_error(info, call.error->message);
    g_clear_error(&call.error);
    g_clear_pointer(&call.cache, g_hash_table_unref);
}

static duckdb_logical_type make_row_type(int count)
{
    duckdb_logical_type text = duckdb_create_logical_type(DUCKDB_TYPE_VARCHAR);
    g_autofree duckdb_logical_type *types = g_new(duckdb_logical_type, count);
    g_autofree const char **names = g_new(const char *, count);
    for (int i = 0; i < count; i++) {
        types[i] = text;
        names[i] = "";
    }
    duckdb_logical_type row = duckdb_create_struct_type(types, names, count);
    duckdb_destroy_logical_type(&text);
    return row;
}

static duckdb_logical_type make_type(char letter, bool is_result, int scale)
{
    static const duckdb_type types[] = {
        ['b'] = DUCKDB_TYPE_BOOLEAN,   ['i'] = DUCKDB_TYPE_INTEGER, ['l'] = DUCKDB_TYPE_BIGINT,
        ['f'] = DUCKDB_TYPE_FLOAT,     ['d'] = DUCKDB_TYPE_DOUBLE,  ['s'] = DUCKDB_TYPE_VARCHAR,
        ['S'] = DUCKDB_TYPE_VARCHAR,   ['y'] = DUCKDB_TYPE_BLOB,    ['D'] = DUCKDB_TYPE_DATE,
        ['T'] = DUCKDB_TYPE_TIMESTAMP, ['n'] = DUCKDB_TYPE_ANY,     ['a'] = DUCKDB_TYPE_ANY,
        ['L'] = DUCKDB_TYPE_BIGINT,    ['u'] = DUCKDB_TYPE_UBIGINT,
    };
    if (is_result && (letter == 'n' || letter == 'm'))
        return duckdb_create_decimal_type(letter == 'n' ? MAX_DECIMAL_PRECISION : MAX_NARROW_PRECISION,
                                          scale);
    duckdb_logical_type type = duckdb_create_logical_type(types[(int)letter]);
    if (letter != 'S' && letter != 'L')
        return type;
    duckdb_logical_type list = duckdb_create_list_type(type);
    duckdb_destroy_logical_type(&type);
    return list;
}

bool scalar_register(duckdb_connection connection, const Scalar *scalar, void *context, GError **error)
{
    duckdb_scalar_function function = duckdb_create_scalar_function();
    duckdb_scalar_function_set_name(function, scalar->name);
    for (const char *letter = scalar->signature; *letter; letter++) {
        bool is_result = *letter == '>', repeats = *letter == '*';
        letter += is_result || repeats;
        duckdb_logical_type type = *letter == 'R' ? make_row_type(scalar->field_count)
                                                  : make_type(*letter, is_result, scalar->scale);
        if (is_result)
            duckdb_scalar_function_set_return_type(function, type);
        else if (repeats)
            duckdb_scalar_function_set_varargs(function, type);
        else
            duckdb_scalar_function_add_parameter(function, type);
        duckdb_destroy_logical_type(&type);
    }
    if (scalar->sees_nulls)
        duckdb_scalar_function_set_special_handling(function);
    if (scalar->is_volatile)
        duckdb_scalar_function_set_volatile(function);
    duckdb_scalar_function_set_extra_info(function, scalar->compute ? (Scalar *)scalar : context, NULL);
    duckdb_scalar_function_set_function(function, scalar->compute ? compute_rows : scalar->compute_all);
    bool registered = duckdb_register_scalar_function(connection, function) == DuckDBSuccess;
    duckdb_destroy_scalar_function(&function);
    return registered || fail(error, WEIR_ERROR_INTERNAL, "DuckDB refuses the function %s", scalar->name);
}

bool functions_register(duckdb_connection connection, GError **error)
{
    const Scalar *const families[] = {number_scalars, decimal_scalars,   cast_scalars,   string_scalars,
                                      regex_scalars,  time_scalars,      zone_scalars,   colon_scalars,
                                      json_scalars,   from_json_scalars, csv_scalars,    url_scalars,
                                      hash_scalars,   encoding_scalars,  format_scalars, word_scalars,
                                      set_scalars,    statistic_scalars};
    for (size_t i = 0; i < G_N_ELEMENTS(families); i++)
        for (const Scalar *scalar = families[i]; scalar->name; scalar++)
            if (!scalar_register(connection, scalar, NULL, error))
                return false;
    return decimal_points_register(connection, error) && json_fields_register(connection, error) &&
           distinct_aggregates_register(connection, error);
}
