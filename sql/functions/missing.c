/* Spark's functions that Weir lacks, so that they are not taken for misspellings. */
#include "sql/function.h"

static const struct {
    const char *patterns; /* with a space between them */
    const char *advice;
} missing[] = {
    {"percentile_cont", "; use percentile(x, p)"},
    {"percentile_disc", "; use percentile_approx(x, p), which is exact here"},
    {"input_file_name", "; use _metadata.file_path"},
    {"monotonically_increasing_id", "; use row_number() OVER (ORDER BY ...), or xxhash64 of the row's key"},
    {"schema_of_*", "; write the schema, as in 'id INT, name STRING'"},
    {"parse_json try_parse_json *variant*", "; use from_json with a schema, or get_json_object"},
    {"make_interval try_make_interval", "; use make_ym_interval and make_dt_interval"},
    {"hll_* theta_* bitmap_*", "; use approx_count_distinct(x) or count(DISTINCT x)"},
    {"kll_* histogram_numeric", "; use percentile_approx, or group by width_bucket"},
    {"approx_top_k* count_min_sketch", "; group by the value and count"},
    {"uniform randstr shuffle", "; rand() and uuid() give random values"},
    {"sentences", "; use split"},
    {"xpath* from_xml to_xml", "; regexp_extract can pick text out of XML"},
    {"current_time make_time time time_diff time_trunc to_time try_to_time",
     "; there is no TIME type, so use TIMESTAMP_NTZ"},
    {"current_catalog current_database current_schema current_user session_user user version",
     "; write the value, or a ${setting}"},
    {"*_utf8", "; every STRING is valid UTF-8 here"},
    {"collate collation", "; strings compare by their bytes, so use lower() to ignore case"},
    {"*aes_decrypt aes_encrypt *_avro *_protobuf input_file_block_* java_method *reflect session_window "
     "spark_partition_id st_* window_time",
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
