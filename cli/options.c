#include "cli/options.h"

#include "cli/commands.h"
#include "cli/terminal.h"

bool options_parse_list(const Usage *usage, int argc, char **argv, guint least, guint most, char ***operands)
{
    g_autoptr(GOptionContext) context = g_option_context_new(usage->operand);
    g_autofree char *example = g_strdup_printf("Example:\n  %s\n", usage->example);
    g_option_context_set_summary(context, usage->summary);
    g_option_context_set_description(context, example);
    g_option_context_add_main_entries(context, usage->options, NULL);

    /* As file names, operands keep their bytes in any locale. */
    g_auto(GStrv) rest = NULL;
    const GOptionEntry remaining[] = {{G_OPTION_REMAINING, 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &rest}, {0}};
    g_option_context_add_main_entries(context, remaining, NULL);

    g_autoptr(GError) error = NULL;
    bool parsed = g_option_context_parse(context, &argc, &argv, &error);
    guint given = rest ? g_strv_length(rest) : 0;
    if (!parsed)
        report_misuse("%s", error->message);
    else if (given < least)
        report_misuse("%s is missing", usage->operand);
    else if (given > most)
        report_misuse("unexpected argument '%s'", rest[most]);
    *operands = g_steal_pointer(&rest);
    return parsed && given >= least && given <= most;
}

bool options_parse(const Usage *usage, int argc, char **argv, char **operand)
{
    guint wanted = usage->operand ? 1 : 0;
    g_auto(GStrv) operands = NULL;
    if (!options_parse_list(usage, argc, argv, wanted, wanted, &operands))
        return false;
    if (wanted)
        *operand = g_strdup(operands[0]);
    return true;
}

int report_misuse(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *problem = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    terminal_print(stderr, "weir: %s\nTry '%s --help'.\n", problem, g_get_prgname());
    return EXIT_MISUSE;
}

int report_failure(const GError *error)
{
    if (error->domain == G_OPTION_ERROR)
        return report_misuse("%s", error->message);
    terminal_print(stderr, "weir: %s\n", error->message);
    return EXIT_FAILURE;
}
