#pragma once
#include <cjson/cJSON.h>
#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

G_DEFINE_AUTOPTR_CLEANUP_FUNC(cJSON, cJSON_Delete)

/* Parses one whole JSON value; anything after it is a WEIR_ERROR_INVALID. */
cJSON *json_parse(const char *text, GError **error);
/* Compact text, for g_free. */
char *json_print(const cJSON *value);

/* Members by exact name. `object` may be NULL; a missing or mistyped member gives NULL, 0 or false. */
cJSON *json_get(const cJSON *object, const char *key);
const char *json_string(const cJSON *object, const char *key);
int64_t json_int(const cJSON *object, const char *key);
bool json_bool(const cJSON *object, const char *key);

/* Prints every digit, which cJSON's numbers do not. Once parsed again it is exact only up to 2^53. */
void json_add_int(cJSON *object, const char *key, int64_t value);
/* An integer of any size, carried as a string. */
void json_add_wide_int(cJSON *object, const char *key, int64_t value);
int64_t json_wide_int(const cJSON *object, const char *key);
/* These leave the member out when the value is NULL. */
void json_add_string(cJSON *object, const char *key, const char *value);
void json_add_copy(cJSON *object, const char *key, const cJSON *value);
/* Appends an empty object to `array` and returns it. */
cJSON *json_append_object(cJSON *array);

/* About how many bytes of memory `value` takes. */
size_t json_weight(const cJSON *value);
