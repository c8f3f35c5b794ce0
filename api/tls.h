#pragma once
#include <glib.h>
#include <gnutls/abstract.h>
#include <stdbool.h>

/* The certificate that the server shows. There is one for the process, because GnuTLS's callback takes no
 * context. */

#define TLS_PRIORITIES "NORMAL:-VERS-ALL:+VERS-TLS1.3:+VERS-TLS1.2"

/* Reads a PEM chain and its key, for connections from now on. On failure the earlier ones stay in use. */
bool tls_load(const char *certificate_path, const char *key_path, GError **error);
/* Call once no connection is left. */
void tls_unload(void);

/* The hash of the public key, in the form of curl's --pinnedpubkey; NULL if none is loaded. */
const char *tls_pin(void);

gnutls_certificate_retrieve_function2 tls_show_certificate;
