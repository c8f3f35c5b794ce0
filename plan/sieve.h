#pragma once
#include "plan/plan.h"

/* A join on several keys is dear for each row that it turns away. A sieve is a set of bits, one for each
 * wanted key's hash, that turns nearly all of them away first. The engine keeps it, under a number from 1. */

/* The BIGINTs that stand for each row's `keys`; NULL if a sieve would be of no use. */
Rel *sieve_values(Tree *tree, Rel *rows, const GPtrArray *keys);

/* `rows`, less most of those whose `keys` were not among the sieve's. Number 0 takes none out. */
Rel *sieve_apply(Tree *tree, int number, Rel *rows, const GPtrArray *keys);
