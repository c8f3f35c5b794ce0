/* Spark's functions that Weir lacks, so that they are not taken for misspellings. */
#include "sql/function.h"

static const struct {
    const char *patterns; /* with a space between them */
    const char *advice;
} missing[] = {
    {"approx_count_distinct", "; count(DISTINCT x) gives the exact count"},
    {"approx_percentile percentile_approx percentile_cont",
     "; percentile(x, p) gives the exact, interpolated value"},
    {"window", "; for windows of one minute, hour or day, group by date_trunc(unit, time)"},
    {"listagg string_agg", "; use array_join(collect_list(x), separator)"},
    {"map_contains_key", "; use array_contains(map_keys(m), key)"},
    {"nullifzero", "; use nullif(x, 0)"},
    {"zeroifnull", "; use coalesce(x, 0)"},
    {"space", "; use repeat(' ', n)"},
    {"approx_top_k_* bitmap_* hll_* kll_* regr_* schema_of_* st_* theta_* try_make_* xpath*", ""},
    {"acosh aes_decrypt aes_encrypt aggregate approx_top_k array_append array_compact array_except "
     "array_insert array_intersect array_position array_prepend array_remove array_repeat array_sort "
     "array_union arrays_overlap arrays_zip asinh assert_true atanh base64 bin bit_count bit_get "
     "bit_length bit_xor bround char chr collate collation conv convert_timezone corr cosh cot "
     "count_min_sketch crc32 csc current_catalog current_database current_schema current_time "
     "current_timezone current_user decode elt encode exists expm1 factorial filter find_in_set flatten "
     "forall format_number format_string from_avro from_csv from_json from_protobuf from_xml "
     "get_json_object getbit grouping grouping_id hash histogram_numeric hypot input_file_block_length "
     "input_file_block_start input_file_name is_valid_utf8 is_variant_null java_method json_array_length "
     "json_object_keys json_tuple kurtosis levenshtein localtimestamp luhn_check make_dt_interval "
     "make_interval make_time make_timestamp make_timestamp_ltz make_timestamp_ntz make_valid_utf8 "
     "make_ym_interval map_concat map_entries map_filter map_from_arrays map_from_entries map_zip_with "
     "mask mode monotonically_increasing_id next_day overlay parse_json parse_url percentile_disc printf "
     "quote raise_error randn randstr reduce reflect regexp_count regexp_instr regexp_substr rint sec "
     "sentences session_user session_window shiftleft shiftright shiftrightunsigned shuffle sinh "
     "skewness slice soundex spark_partition_id stack str_to_map time time_diff time_trunc to_avro "
     "to_binary to_char to_csv to_number to_protobuf to_time to_timestamp_ltz to_timestamp_ntz "
     "to_varchar to_variant_object to_xml transform transform_keys transform_values try_add "
     "try_aes_decrypt try_avg try_mod try_multiply try_parse_json try_parse_url try_reflect try_subtract "
     "try_sum try_to_binary try_to_date try_to_number try_to_time try_url_decode try_validate_utf8 "
     "try_variant_get typeof unbase64 unhex uniform url_decode url_encode user validate_utf8 variant_get "
     "version width_bucket window_time xxhash64 zip_with",
     ""},
};

const char *function_missing_advice(const char *name)
{
    g_autofree char *lower = g_ascii_strdown(name, -1);
    for (size_t i = 0; i < G_N_ELEMENTS(missing); i++) {
        g_auto(GStrv) patterns = g_strsplit(missing[i].patterns, " ", 0);
        for (char **pattern = patterns; *pattern; pattern++)
            if (g_pattern_match_simple(*pattern, lower))
                return missing[i].advice;
    }
    return NULL;
}
