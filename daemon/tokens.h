#pragma once
#include <glib.h>
#include <stdbool.h>

typedef enum { TOKEN_FULL, TOKEN_READ_ONLY, TOKEN_NONE } TokenKind;

/* The API's bearer tokens, each kept in a file of the data folder. */
typedef struct Tokens Tokens;

const char *token_file_name(TokenKind kind);

/* As tokens_reload. */
Tokens *tokens_open(const char *folder, GError **error);
/* Accepts NULL. */
void tokens_free(Tokens *tokens);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Tokens, tokens_free)

/* Reads the files, making those that are missing. On failure the tokens stay as they were. */
bool tokens_reload(Tokens *tokens, GError **error);
/* Replaces one, in its file too. Returns the new token, borrowed, or NULL. */
const char *tokens_rotate(Tokens *tokens, TokenKind kind, GError **error);

TokenKind tokens_identify(const Tokens *tokens, const char *given);
