#include "api/tls.h"

#include "base/error.h"

#include <gnutls/crypto.h>

enum { CHAIN_MAX = 16, SHA256_BYTES = 32 };

typedef struct {
    gnutls_pcert_st chain[CHAIN_MAX];
    unsigned length;
    gnutls_privkey_t key;
    char *pin;
} Identity;

/* The newest first. GnuTLS borrows them for a connection's life, so replaced ones are kept. */
static GSList *identities;

static void identity_free(Identity *identity)
{
    for (unsigned i = 0; i < identity->length; i++)
        gnutls_pcert_deinit(&identity->chain[i]);
    gnutls_privkey_deinit(identity->key);
    g_free(identity->pin);
    g_free(identity);
}
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Identity, identity_free)

/* These return GnuTLS's status, which is negative on failure. */
static int check_pair(const gnutls_datum_t *chain, const gnutls_datum_t *key)
{
    gnutls_certificate_credentials_t pair = NULL;
    int status = gnutls_certificate_allocate_credentials(&pair);
    if (status < 0)
        return status;
    status = gnutls_certificate_set_x509_key_mem(pair, chain, key, GNUTLS_X509_FMT_PEM);
    gnutls_certificate_free_credentials(pair);
    return status;
}

static int compute_pin(Identity *identity)
{
    gnutls_datum_t public_key;
    int status = gnutls_pubkey_export2(identity->chain[0].pubkey, GNUTLS_X509_FMT_DER, &public_key);
    if (status < 0)
        return status;
    guint8 hash[SHA256_BYTES] = {0};
    status = gnutls_hash_fast(GNUTLS_DIG_SHA256, public_key.data, public_key.size, hash);
    gnutls_free(public_key.data);
    g_autofree char *encoded = g_base64_encode(hash, sizeof hash);
    identity->pin = g_strconcat("sha256//", encoded, NULL);
    return status;
}

static int import(Identity *identity, const gnutls_datum_t *chain, const gnutls_datum_t *key)
{
    unsigned length = CHAIN_MAX;
    int status = check_pair(chain, key);
    if (status >= 0)
        status = gnutls_pcert_list_import_x509_raw(identity->chain, &length, chain, GNUTLS_X509_FMT_PEM,
                                                   GNUTLS_X509_CRT_LIST_IMPORT_FAIL_IF_EXCEED);
    if (status < 0)
        return status;
    identity->length = length;
    status = gnutls_privkey_init(&identity->key);
    if (status >= 0)
        status = gnutls_privkey_import_x509_raw(identity->key, key, GNUTLS_X509_FMT_PEM, NULL, 0);
    return status < 0 ? status : compute_pin(identity);
}

bool tls_load(const char *certificate_path, const char *key_path, GError **error)
{
    g_autofree char *chain = NULL, *key = NULL;
    if (!g_file_get_contents(certificate_path, &chain, NULL, error) ||
        !g_file_get_contents(key_path, &key, NULL, error))
        return false;
    g_autoptr(Identity) identity = g_new0(Identity, 1);
    int status = import(identity, &(gnutls_datum_t){(guchar *)chain, strlen(chain)},
                        &(gnutls_datum_t){(guchar *)key, strlen(key)});
    if (status < 0)
        return fail(error, WEIR_ERROR_INVALID,
                    "%s and %s are not a PEM certificate and its unencrypted key: %s", certificate_path,
                    key_path, gnutls_strerror(status));
    identities = g_slist_prepend(identities, g_steal_pointer(&identity));
    return true;
}

void tls_unload(void)
{
    g_clear_slist(&identities, (GDestroyNotify)identity_free);
}

const char *tls_pin(void)
{
    return identities ? ((Identity *)identities->data)->pin : NULL;
}

int tls_show_certificate(G_GNUC_UNUSED gnutls_session_t session,
                         G_GNUC_UNUSED const gnutls_datum_t *authorities, G_GNUC_UNUSED int authority_count,
                         G_GNUC_UNUSED const gnutls_pk_algorithm_t *algorithms,
                         G_GNUC_UNUSED int algorithm_count, gnutls_pcert_st **chain, unsigned *length,
                         gnutls_privkey_t *key)
{
    Identity *identity = identities->data;
    *chain = identity->chain;
    *length = identity->length;
    *key = identity->key;
    return 0;
}
