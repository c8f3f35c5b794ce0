#include "api/arguments.h"
#include "api/routes.h"
#include "daemon/log.h"

cJSON *rotate_token(Request *request, GError **error)
{
    static const Field fields[] = {{"read_only", FIELD_BOOLEAN}, {0}};
    if (!arguments_check(request->arguments, fields, true, error))
        return NULL;
    bool read_only = cJSON_IsTrue(json_get(request->arguments, "read_only"));
    TokenKind kind = read_only ? TOKEN_READ_ONLY : TOKEN_FULL;
    const char *token = tokens_rotate(request->daemon->options.folder->tokens, kind, error);
    if (!token)
        return NULL;
    log_info("rotated %s", token_file_name(kind));
    cJSON *reply = cJSON_CreateObject();
    json_add_string(reply, "token", token);
    return reply;
}
