#include "storage/records.h"

cJSON *records_all(DbRows *rows)
{
    cJSON *list = cJSON_CreateArray();
    while (db_rows_next(rows))
        cJSON_AddItemToArray(list, db_rows_json(rows, 0));
    db_rows_free(rows);
    return list;
}

cJSON *records_first(DbRows *rows)
{
    cJSON *first = db_rows_next(rows) ? db_rows_json(rows, 0) : NULL;
    db_rows_free(rows);
    return first;
}

char *records_text(const cJSON *value)
{
    return value ? json_print(value) : NULL;
}
