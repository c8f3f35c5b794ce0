"""Seeded random expressions.

In a form, #n stands for a number, #b a BOOLEAN, #s a STRING, #t a time and #a an array.
"""

import random
import re
from collections.abc import Iterator

Grammar = dict[str, tuple[list[str], list[str]]]


def kind(leaves: str, forms: str) -> tuple[list[str], list[str]]:
    return leaves.split("; "), forms.split("; ")


LOGIC = "(#b AND #b); (#b OR #b); (NOT #b); (#n IS NULL); (#n < #n); (#n = #n); (#n >= #n); (#n <=> #n)"

ARITHMETIC: Grammar = {
    "n": kind(
        "j; y; m; n; m; n; id; f; d; i; l; w; 2; 100; 0.25; 3L; 1.5D; NULL",
        "(#n + #n); (#n - #n); (#n * #n); (#n / #n); (#n % #n); coalesce(#n, #n); if(#b, #n, #n); abs(#n); "
        "round(#n, 1); floor(#n); greatest(#n, #n); nullif(#n, #n); CAST(#n AS DECIMAL(12,3)); "
        "CAST(#n AS INT); try_cast(#n AS SMALLINT); CAST(#n AS FLOAT); (- #n); pmod(#n, #n); "
        "CASE WHEN #b THEN #n WHEN #b THEN #n END",
    ),
    "b": kind("b; (j > 0)", f"{LOGIC}; (j BETWEEN #n AND #n); (#n IN (#n, #n))"),
}

MIXED: Grammar = {
    "n": kind(
        "id; j; n; m; size(c); st.k; 1; -2",
        "(#n + #n); (#n * #n); length(#s); try_cast(#s AS INT); try_cast(#s AS DOUBLE); int(#b); size(#a); "
        "get(#a, 0); array_max(#a); if(#b, #n, #n); aggregate(#a, 0L, (r, v) -> r + coalesce(v, id)); "
        "instr(#s, #s)",
    ),
    "b": kind(
        "b; true; (id > 3)",
        f"{LOGIC}; (#s < #s); (#s = #s); (#s LIKE '%a%'); (#s RLIKE '[0-9]'); (#a = #a); (#a < #a); "
        "exists(#a, v -> v > #n); forall(#a, v -> v <> #n); (#s IN (#s, 'abc'))",
    ),
    "s": kind(
        "s; p; st.v; '12'; 'é'; ''",
        "(#s || #s); upper(#s); trim(#s); string(#n); string(#b); string(#a); substring(#s, j, 3); "
        "coalesce(#s, #s); nullif(#s, #s); replace(#s, #s, #s); concat_ws('-', #s, #s); if(#b, #s, #s); "
        "to_json(named_struct('k', #n, 'v', #s))",
    ),
    "a": kind(
        "a; c; array(j, n)",
        "transform(#a, (v, k) -> v % 7 + k); filter(#a, v -> v > #n); array_sort(#a); concat(#a, #a); "
        "zip_with(#a, #a, (v, k) -> greatest(v, k)); if(#b, #a, #a); array_distinct(#a); coalesce(#a, #a)",
    ),
}

TIMES: Grammar = {
    "t": kind(
        "t; u; t; u; z; d; TIMESTAMP '2024-11-03 01:30:00'; DATE '2018-11-04'",
        "(#t + INTERVAL 1 DAY); (#t - INTERVAL 1 MONTH); (#t + INTERVAL 25 HOURS); "
        "(#t - INTERVAL 30 MINUTES); "
        "date_trunc('hour', #t); date_trunc('day', #t); date_trunc('month', #t); date(#t); timestamp(#t); "
        "CAST(#t AS TIMESTAMP_NTZ); timestamp(string(#t)); coalesce(#t, #t); greatest(#t, #t); "
        "(#t + (#t - #t)); timestampadd(DAY, 1, #t); timestampadd(MINUTE, 1500, #t); "
        "from_utc_timestamp(#t, 'Asia/Kolkata'); "
        "add_months(#t, 1); if(#t < #t, #t, #t)",
    ),
    "n": kind(
        "unix_micros(t)",
        "unix_micros(timestamp(#t)); unix_timestamp(#t); hour(#t); datediff(#t, #t); "
        "timestampdiff(HOUR, #t, #t); months_between(#t, #t); "
        "(#t - #t); string(#t); date_format(#t, 'D HH:mm XXX'); (#t = #t)",
    ),
}

# The table, the time zone, the grammar, the kinds that a case may be of, and how many there are.
FAMILIES = [
    ("numbers", None, ARITHMETIC, "nnnb", 300),
    ("edges", None, MIXED, "nbsa", 150),
    ("clocks", "America/New_York", TIMES, "n", 100),
    ("clocks", "America/Sao_Paulo", TIMES, "n", 50),
]


def expression(chance: random.Random, grammar: Grammar, letter: str, depth: int) -> str:
    leaves, forms = grammar[letter]
    if depth == 0:
        return chance.choice(leaves)
    return re.sub(
        r"#(\w)",
        lambda hole: expression(chance, grammar, hole[1], chance.randrange(depth)),
        chance.choice(forms),
    )


def random_cases() -> Iterator[dict[str, str]]:
    for seed, (table, zone, grammar, letters, count) in enumerate(FAMILIES):
        chance = random.Random(seed)
        for _ in range(count):
            item = expression(chance, grammar, chance.choice(letters), 4)
            yield {"sql": f"SELECT {item} FROM {table}", "table": table, "random": "yes"} | (
                {"zone": zone} if zone else {}
            )
