#include "api/paging.h"

#include "base/error.h"

enum { DEFAULT_SIZE = 25, PAGE_BYTES = 16 << 20 };

static cJSON *decode_token(const char *text)
{
    g_autofree char *base64 = g_strdelimit(g_strdelimit(g_strdup(text), "-", '+'), "_", '/');
    gsize length = 0;
    g_autofree guchar *bytes = g_base64_decode(base64, &length);
    g_autofree char *json = g_strndup((char *)bytes, length);
    g_autoptr(cJSON) token = length ? arguments_from_body(json, length, NULL) : NULL;
    return cJSON_IsObject(json_get(token, "key")) && cJSON_IsObject(json_get(token, "choice"))
               ? g_steal_pointer(&token)
               : NULL;
}

static void add_token(cJSON *reply, const char *name, const Page *page, const cJSON *item, bool backward)
{
    g_autoptr(cJSON) token = cJSON_CreateObject();
    json_add_copy(token, "choice", page->choice);
    json_add_copy(token, "key", json_get(item, "key"));
    cJSON_AddBoolToObject(token, "backward", backward);
    g_autofree char *json = json_print(token);
    g_autofree char *text = g_base64_encode((guchar *)json, strlen(json));
    json_add_string(reply, name, g_strdelimit(g_strdelimit(text, "+", '-'), "/", '_'));
}

bool page_begin(Page *page, const cJSON *arguments, const Field *fields, int size_max, GError **error)
{
    static const Field paging[] = {{"page_token", FIELD_STRING}, {"max_results", FIELD_INTEGER}, {0}};
    const char *token_text = json_string(arguments, "page_token");
    if (token_text && *token_text && !(page->token = decode_token(token_text)))
        return fail(error, WEIR_ERROR_INVALID, "'page_token' is not one that this API gave out.");
    const cJSON *source = json_get(page->token, "choice") ?: arguments;
    page->choice = cJSON_CreateObject();
    for (const Field *field = fields; field->name; field++)
        json_add_copy(page->choice, field->name, json_get(source, field->name));
    json_add_copy(page->choice, "max_results",
                  json_get(arguments, "max_results") ?: json_get(source, "max_results"));
    if (!token_text)
        json_add_copy(page->choice, "page_token", json_get(arguments, "page_token"));
    if (!arguments_check(page->choice, paging, false, error) ||
        !arguments_check(page->choice, fields, false, error))
        return false;

    int64_t size =
        json_get(page->choice, "max_results") ? json_int(page->choice, "max_results") : DEFAULT_SIZE;
    if (size < 1 || size > size_max)
        return fail(error, WEIR_ERROR_INVALID, "'max_results' must be from 1 to %d.", size_max);
    page->range = (ListPart){json_get(page->token, "key"), json_bool(page->token, "backward"), size + 1};
    return true;
}

void page_clear(Page *page)
{
    cJSON_Delete(page->choice);
    cJSON_Delete(page->token);
}

cJSON *page_fill(Page *page, PageFetch fetch, void *context)
{
    cJSON *items = cJSON_CreateArray();
    ListPart next = {page->range.after, page->range.backward, 1};
    size_t bytes = 0;
    for (int64_t count = 1; count <= page->range.limit; count++) {
        g_autoptr(cJSON) found = fetch(context, &next);
        cJSON *item = cJSON_DetachItemFromArray(found, 0);
        if (!item)
            break;
        /* This one then only shows that there are more. */
        if (bytes >= PAGE_BYTES)
            page->range.limit = count;
        bytes += json_weight(item);
        next.after = json_get(item, "key");
        cJSON_AddItemToArray(items, item);
    }
    return items;
}

cJSON *page_reply(const Page *page, const char *name, cJSON *items)
{
    const ListPart *range = &page->range;
    cJSON *reply = cJSON_CreateObject();
    cJSON *list = cJSON_AddArrayToObject(reply, name);
    for (int64_t room = range->limit - 1; room > 0 && items->child; room--) {
        cJSON *item = cJSON_DetachItemFromArray(items, 0);
        if (range->backward)
            cJSON_InsertItemInArray(list, 0, item);
        else
            cJSON_AddItemToArray(list, item);
    }
    bool more_ahead = items->child != NULL, more_behind = range->after != NULL;
    cJSON_Delete(items);
    if (list->child && (range->backward ? more_behind : more_ahead))
        add_token(reply, "next_page_token", page, cJSON_GetArrayItem(list, cJSON_GetArraySize(list) - 1),
                  false);
    if (list->child && (range->backward ? more_ahead : more_behind))
        add_token(reply, "prev_page_token", page, list->child, true);
    cJSON *item;
    cJSON_ArrayForEach (item, list)
        cJSON_DeleteItemFromObjectCaseSensitive(item, "key");
    return reply;
}
