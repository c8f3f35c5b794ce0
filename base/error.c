#include "base/error.h"

#include <errno.h>

/* Not G_DEFINE_QUARK, whose cache threads would race to fill. */
GQuark weir_error_quark(void)
{
    return g_quark_from_static_string("weir");
}

static const char *const code_names[] = {
    [WEIR_ERROR_INVALID] = "INVALID",
    [WEIR_ERROR_NOT_FOUND] = "NOT_FOUND",
    [WEIR_ERROR_CONFLICT] = "CONFLICT",
    [WEIR_ERROR_DENIED] = "DENIED",
    [WEIR_ERROR_DATA] = "DATA",
    [WEIR_ERROR_PASSING] = "PASSING",
    [WEIR_ERROR_OUT_OF_MEMORY] = "OUT_OF_MEMORY",
    [WEIR_ERROR_DAMAGED] = "DAMAGED",
    [WEIR_ERROR_INTERNAL] = "INTERNAL",
};

bool fail(GError **error, WeirError code, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_propagate_error(error, g_error_new_valist(WEIR_ERROR, code, format, arguments));
    va_end(arguments);
    return false;
}

bool fail_errno(GError **error, const char *format, ...)
{
    const char *cause = g_strerror(errno);
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *what = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    return fail(error, WEIR_ERROR_PASSING, "%s: %s", what, cause);
}

WeirError error_code(const GError *error)
{
    return error->domain == WEIR_ERROR ? (WeirError)error->code : WEIR_ERROR_PASSING;
}

const char *error_code_name(WeirError code)
{
    return code_names[code];
}

WeirError error_code_from_name(const char *name)
{
    for (size_t code = 0; code < G_N_ELEMENTS(code_names); code++)
        if (g_strcmp0(name, code_names[code]) == 0)
            return code;
    return WEIR_ERROR_INTERNAL;
}
