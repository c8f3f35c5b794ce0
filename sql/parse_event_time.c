#include "sql/parser.h"

static const int64_t day_us = INT64_C(86400000000);

/* False unless `value` is a literal interval of days or shorter units. */
static bool read_interval(const Expr *value, int64_t *length_us)
{
    return value && value->kind == EXPR_LITERAL && value->type->kind == TYPE_DAY_TIME_INTERVAL &&
           g_ascii_string_to_signed(value->text, 10, -36500 * day_us, 36500 * day_us, length_us, NULL);
}

Rel *parse_watermark(Parser *parser, Rel *input)
{
    bool is_clause = looking_at(parser, "WATERMARK") && peek(parser, 1)->kind != TOKEN_END &&
                     !token_is(peek(parser, 1), ", ) ; ON WHERE JOIN GROUP");
    if (!is_clause)
        return input;
    Rel *watermark = syntax_rel(parser, REL_WATERMARK, here(parser), input);
    advance(parser);
    EventTime *event_time = ARENA_NEW(parser->arena, EventTime);
    event_time->time = parse_expression(parser);
    if (take(parser, "AS") || !looking_at(parser, "DELAY"))
        watermark->syntax->alias = parse_name(parser);
    expect(parser, "DELAY OF");
    Position position = here(parser);
    if (!read_interval(parse_literal(parser), &event_time->delay_us) || event_time->delay_us < 0)
        refuse_at(parser, position,
                  "a delay is an interval of days or shorter units, as in INTERVAL 5 MINUTES");
    watermark->event_time = event_time;
    return watermark;
}

static Expr *spelt_interval(Tree *tree, const char *text)
{
    bool has_keyword = g_ascii_strncasecmp(text, "interval ", strlen("interval ")) == 0;
    const Source *source = source_new(
        tree->arena, "", 1, has_keyword ? text : arena_printf(tree->arena, "INTERVAL %s", text), NULL, NULL);
    if (!source)
        return NULL;
    Parser parser = parser_start(tree, source);
    g_autoptr(GError) error = NULL;
    return parser_finish(&parser, parse_literal(&parser), &error);
}

static int64_t parse_duration(Parser *parser)
{
    Position position = here(parser);
    Expr *value = parse_expression(parser);
    if (value->kind == EXPR_LITERAL && value->type->kind == TYPE_STRING && value->text)
        value = spelt_interval(parser->tree, value->text);
    int64_t length_us = 0;
    if (!read_interval(value, &length_us))
        refuse_at(parser, position, "expected a duration in weeks or shorter units, such as '5 minutes'");
    return length_us;
}

Expr *parse_time_window(Parser *parser)
{
    enum { MAX_WINDOWS_OF_A_ROW = 10000 };
    Expr *name = syntax_node(parser, EXPR_NAME, here(parser));
    name->syntax->name = arena_list_of(parser->arena, TIME_WINDOW_QUALIFIER, "window", NULL);
    TimeWindow *window = ARENA_NEW(parser->arena, TimeWindow);
    name->syntax->time_window = window;
    expect(parser, "WINDOW (");
    window->time = parse_expression(parser);
    expect(parser, ",");
    window->length_us = parse_duration(parser);
    window->slide_us = take(parser, ",") ? parse_duration(parser) : window->length_us;
    window->offset_us = take(parser, ",") ? parse_duration(parser) : 0;
    expect(parser, ")");
    if (window->slide_us <= 0 || window->slide_us > window->length_us ||
        ABS(window->offset_us) >= window->slide_us)
        refuse_at(parser, name->position,
                  "a window's slide must be above zero, no longer than its duration, and longer than its "
                  "start time");
    else if (window->length_us / window->slide_us > MAX_WINDOWS_OF_A_ROW)
        refuse_at(parser, name->position, "a row may fall into at most %d windows", MAX_WINDOWS_OF_A_ROW);
    return name;
}
