#pragma once
#include "engine/job.h"

/* Where there is no index. A join on several keys is dear for each row that it turns away. A sieve is a set
 * of bits, one for each wanted key's hash, that turns nearly all of them away first. */

bool sieve_register(Session *session, GError **error);

/* `rows`, less most of those whose BIGINT `values` do not have one of the uint32_t `hashes`. */
Rel *sieve_apply(Job *job, Rel *rows, const GPtrArray *values, const GArray *hashes);
