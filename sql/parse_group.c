/* GROUP BY. Each ROLLUP, CUBE and GROUPING SETS becomes a list of sets, and a set is a list of keys. */
#include "sql/parser.h"

static bool check_set_count(Parser *parser, guint64 count)
{
    if (count > MAX_GROUPING_SETS)
        refuse_at(parser, here(parser), "GROUP BY may make at most %d grouping sets", MAX_GROUPING_SETS);
    return !parser->error;
}

/* Each set of `left` joined with each of `right`. */
static GPtrArray *product(Parser *parser, const GPtrArray *left, const GPtrArray *right)
{
    GPtrArray *sets = arena_list(parser->arena);
    if (!check_set_count(parser, (guint64)left->len * right->len))
        return sets;
    FOR_EACH (GPtrArray, first, left)
        FOR_EACH (GPtrArray, second, right)
            g_ptr_array_add(sets, arena_concat(parser->arena, first, second));
    return sets;
}

static GPtrArray *no_keys(Parser *parser)
{
    return arena_list_of(parser->arena, arena_list(parser->arena), NULL);
}

static GPtrArray *cube(Parser *parser, const GPtrArray *parts)
{
    GPtrArray *sets = no_keys(parser);
    FOR_EACH (GPtrArray, part, parts)
        sets = product(parser, sets, arena_list_of(parser->arena, part, arena_list(parser->arena), NULL));
    return sets;
}

static GPtrArray *rollup(Parser *parser, const GPtrArray *parts)
{
    GPtrArray *sets = no_keys(parser);
    FOR_EACH (GPtrArray, part, parts)
        if (check_set_count(parser, sets->len + 1))
            g_ptr_array_add(sets, arena_concat(parser->arena, sets->pdata[part_index], part));
    return sets;
}

static void check_key_count(Parser *parser, const GPtrArray *keys)
{
    if (keys->len > MAX_GROUPING_MENTIONS)
        refuse_at(parser, here(parser), "grouping sets may be written with at most %d keys",
                  MAX_GROUPING_MENTIONS);
}

/* `a`, `(a, b)` or `()`. Each key is added to `keys` too. */
static GPtrArray *parse_set(Parser *parser, GPtrArray *keys)
{
    if (take(parser, "( )"))
        return arena_list(parser->arena);
    Expr *key = parse_expression(parser);
    GPtrArray *set = key->syntax && key->syntax->is_row ? key->args : arena_list_of(parser->arena, key, NULL);
    g_ptr_array_extend(keys, set, NULL, NULL);
    check_key_count(parser, keys);
    return set;
}

/* NULL if a plain key comes next. */
static GPtrArray *parse_sets(Parser *parser, GPtrArray *keys)
{
    bool is_cube = take(parser, "CUBE ("), is_listed = !is_cube && take(parser, "GROUPING SETS (");
    if (!is_cube && !is_listed && !take(parser, "ROLLUP ("))
        return NULL;
    GPtrArray *parts = arena_list(parser->arena);
    parser_enter(parser);
    do {
        GPtrArray *nested = is_listed ? parse_sets(parser, keys) : NULL;
        if (!is_listed && looking_at(parser, "( )"))
            refuse_at(parser, here(parser), "ROLLUP and CUBE cannot hold an empty set");
        g_ptr_array_extend(
            parts, nested ? nested : arena_list_of(parser->arena, parse_set(parser, keys), NULL), NULL, NULL);
    } while (check_set_count(parser, parts->len) && take(parser, ","));
    parser_leave(parser);
    expect(parser, ")");
    return is_listed ? parts : is_cube ? cube(parser, parts) : rollup(parser, parts);
}

/* `a, b WITH ROLLUP` and its kin, after the keys; or NULL. */
static GPtrArray *parse_trailing_sets(Parser *parser, Rel *select)
{
    if (looking_at(parser, "GROUPING SETS"))
        return parse_sets(parser, select->keys);
    bool is_cube = take(parser, "WITH CUBE");
    if (!is_cube && !take(parser, "WITH ROLLUP"))
        return NULL;
    check_key_count(parser, select->keys);
    GPtrArray *parts = arena_list(parser->arena);
    FOR_EACH (Expr, key, select->keys)
        g_ptr_array_add(parts, arena_list_of(parser->arena, key, NULL));
    return is_cube ? cube(parser, parts) : rollup(parser, parts);
}

void parse_group_by(Parser *parser, Rel *select)
{
    select->syntax->group_by_all = take(parser, "ALL");
    if (select->syntax->group_by_all)
        return;
    select->keys = arena_list(parser->arena);
    GPtrArray *plain = arena_list(parser->arena), *sets = NULL;
    do {
        GPtrArray *more = parse_sets(parser, select->keys);
        if (more) {
            sets = sets ? product(parser, sets, more) : more;
            continue;
        }
        g_ptr_array_add(plain, parse_expression(parser));
        g_ptr_array_add(select->keys, plain->pdata[plain->len - 1]);
    } while (take(parser, ","));
    if (sets)
        check_key_count(parser, select->keys);
    select->syntax->sets = sets ? product(parser, arena_list_of(parser->arena, plain, NULL), sets)
                                : parse_trailing_sets(parser, select);
}
