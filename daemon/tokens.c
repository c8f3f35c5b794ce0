#include "daemon/tokens.h"

#include "base/error.h"

#include <sys/random.h>
#include <sys/stat.h>

enum { PRIVATE_FILE = 0600, RANDOM_BYTES = 32, LENGTH_MIN = 16, LENGTH_MAX = 1024 };

struct Tokens {
    char *paths[TOKEN_NONE];
    char *values[TOKEN_NONE];
};

const char *token_file_name(TokenKind kind)
{
    return kind == TOKEN_FULL ? "token" : "read-token";
}

static char *make_token(const char *path, GError **error)
{
    guint8 bytes[RANDOM_BYTES];
    if (getrandom(bytes, sizeof bytes, 0) != sizeof bytes) {
        fail_errno(error, "cannot make a token");
        return NULL;
    }
    g_autofree char *token = g_compute_checksum_for_data(G_CHECKSUM_SHA256, bytes, sizeof bytes);
    GFileSetContentsFlags flags = G_FILE_SET_CONTENTS_CONSISTENT | G_FILE_SET_CONTENTS_DURABLE;
    return g_file_set_contents_full(path, token, -1, flags, PRIVATE_FILE, error) ? g_steal_pointer(&token)
                                                                                 : NULL;
}

static bool check_token(const char *path, const char *token, GError **error)
{
    if (!*token)
        return fail(error, WEIR_ERROR_DAMAGED, "%s is empty. Remove it to get a new token.", path);
    size_t length = 0;
    while (g_ascii_isgraph(token[length]))
        length++;
    return (!token[length] && length >= LENGTH_MIN && length <= LENGTH_MAX) ||
           fail(error, WEIR_ERROR_DAMAGED,
                "%s must hold from %d to %d ASCII characters without spaces. Remove it to get a new token.",
                path, LENGTH_MIN, LENGTH_MAX);
}

static char *load_token(const char *path, GError **error)
{
    struct stat status;
    if (stat(path, &status) != 0)
        return make_token(path, error);
    if ((status.st_mode & (S_IRWXG | S_IRWXO)) && chmod(path, PRIVATE_FILE) != 0) {
        fail_errno(error, "cannot make %s private", path);
        return NULL;
    }
    g_autofree char *token = NULL;
    return g_file_get_contents(path, &token, NULL, error) && check_token(path, g_strstrip(token), error)
               ? g_steal_pointer(&token)
               : NULL;
}

static const char *replace(Tokens *tokens, TokenKind kind, char *token)
{
    g_free(tokens->values[kind]);
    return tokens->values[kind] = token;
}

bool tokens_reload(Tokens *tokens, GError **error)
{
    g_autofree char *full = load_token(tokens->paths[TOKEN_FULL], error);
    g_autofree char *read_only = full ? load_token(tokens->paths[TOKEN_READ_ONLY], error) : NULL;
    if (!read_only)
        return false;
    if (g_str_equal(full, read_only))
        return fail(error, WEIR_ERROR_DAMAGED, "%s and %s must differ", tokens->paths[TOKEN_FULL],
                    tokens->paths[TOKEN_READ_ONLY]);
    replace(tokens, TOKEN_FULL, g_steal_pointer(&full));
    replace(tokens, TOKEN_READ_ONLY, g_steal_pointer(&read_only));
    return true;
}

const char *tokens_rotate(Tokens *tokens, TokenKind kind, GError **error)
{
    char *token = make_token(tokens->paths[kind], error);
    return token ? replace(tokens, kind, token) : NULL;
}

Tokens *tokens_open(const char *folder, GError **error)
{
    g_autoptr(Tokens) tokens = g_new0(Tokens, 1);
    for (TokenKind kind = 0; kind < TOKEN_NONE; kind++)
        tokens->paths[kind] = g_build_filename(folder, token_file_name(kind), NULL);
    return tokens_reload(tokens, error) ? g_steal_pointer(&tokens) : NULL;
}

void tokens_free(Tokens *tokens)
{
    for (TokenKind kind = 0; tokens && kind < TOKEN_NONE; kind++) {
        g_free(tokens->paths[kind]);
        g_free(tokens->values[kind]);
    }
    g_free(tokens);
}

/* The time taken depends on the length of what was sent, and on nothing in the token. */
static bool is_the_token(const char *given, const char *token)
{
    size_t given_length = strlen(given), token_length = strlen(token);
    volatile size_t difference = given_length ^ token_length;
    for (size_t i = 0; i < given_length; i++)
        difference |= (guchar)given[i] ^ (guchar)token[i % token_length];
    return difference == 0;
}

TokenKind tokens_identify(const Tokens *tokens, const char *given)
{
    TokenKind kind = 0;
    while (kind < TOKEN_NONE && !is_the_token(given, tokens->values[kind]))
        kind++;
    return kind;
}
