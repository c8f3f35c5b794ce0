#include "base/json.h"

#include "base/error.h"

cJSON *json_parse(const char *text, GError **error)
{
    const char *end = text;
    cJSON *value = cJSON_ParseWithLengthOpts(text, strlen(text) + 1, &end, true);
    if (!value)
        fail(error, WEIR_ERROR_INVALID, "malformed JSON near byte %td", end - text + 1);
    return value;
}

char *json_print(const cJSON *value)
{
    return cJSON_PrintUnformatted(value);
}

cJSON *json_get(const cJSON *object, const char *key)
{
    return cJSON_GetObjectItemCaseSensitive(object, key);
}

const char *json_string(const cJSON *object, const char *key)
{
    return cJSON_GetStringValue(json_get(object, key));
}

int64_t json_int(const cJSON *object, const char *key)
{
    const cJSON *member = json_get(object, key);
    if (cJSON_IsRaw(member))
        return g_ascii_strtoll(member->valuestring, NULL, 10);
    /* Converting a double beyond the integer's range is undefined. */
    return cJSON_IsNumber(member) ? (int64_t)CLAMP(member->valuedouble, -9e18, 9e18) : 0;
}

bool json_bool(const cJSON *object, const char *key)
{
    return cJSON_IsTrue(json_get(object, key));
}

void json_add_int(cJSON *object, const char *key, int64_t value)
{
    char digits[24];
    g_snprintf(digits, sizeof digits, "%" G_GINT64_FORMAT, value);
    cJSON_AddRawToObject(object, key, digits);
}

void json_add_wide_int(cJSON *object, const char *key, int64_t value)
{
    g_autofree char *digits = g_strdup_printf("%" G_GINT64_FORMAT, value);
    cJSON_AddStringToObject(object, key, digits);
}

int64_t json_wide_int(const cJSON *object, const char *key)
{
    const char *digits = json_string(object, key);
    return digits ? g_ascii_strtoll(digits, NULL, 10) : 0;
}

void json_add_string(cJSON *object, const char *key, const char *value)
{
    if (value)
        cJSON_AddStringToObject(object, key, value);
}

void json_add_copy(cJSON *object, const char *key, const cJSON *value)
{
    if (value)
        cJSON_AddItemToObject(object, key, cJSON_Duplicate(value, true));
}

cJSON *json_append_object(cJSON *array)
{
    cJSON *object = cJSON_CreateObject();
    cJSON_AddItemToArray(array, object);
    return object;
}

size_t json_weight(const cJSON *value)
{
    enum { ALLOCATION_BYTES = 32 };
    size_t bytes = sizeof *value + ALLOCATION_BYTES;
    bytes += value->string ? strlen(value->string) + ALLOCATION_BYTES : 0;
    bytes += value->valuestring ? strlen(value->valuestring) + ALLOCATION_BYTES : 0;
    for (const cJSON *item = value->child; item; item = item->next)
        bytes += json_weight(item);
    return bytes;
}
