#pragma once
#include "api/arguments.h"
#include "storage/records.h"

/* One page of a list. A token carries the arguments that chose the list, so it works alone or beside them. */
typedef struct {
    cJSON *choice;  /* those arguments: the token's if there is one, and else the request's */
    ListPart range; /* to read; it asks for one item more than the page holds */
    cJSON *token;
} Page;

/* Reads page_token and max_results, which may be at most `size_max`, and checks the arguments that `fields`
 * lists. */
bool page_begin(Page *page, const cJSON *arguments, const Field *fields, int size_max, GError **error);
void page_clear(Page *page);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Page, page_clear)

/* Takes the items that were read, and returns the reply that holds them, without their keys, as `name`. */
cJSON *page_reply(const Page *page, const char *name, cJSON *items);

/* The items for page_reply, of a list whose items may be large: it fetches one at a time, and ends the page
 * early once they take much memory. */
typedef cJSON *(*PageFetch)(void *context, const ListPart *range);
cJSON *page_fill(Page *page, PageFetch fetch, void *context);
