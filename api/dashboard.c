#include "api/routes.h"
#include "base/error.h"

extern const char embedded_index_html[], embedded_main_js[], embedded_main_css[], embedded_icon_svg[];

cJSON *get_dashboard(Request *request, G_GNUC_UNUSED GError **error)
{
    return request_send_static(request, "text/html; charset=utf-8", embedded_index_html);
}

cJSON *get_dashboard_file(Request *request, GError **error)
{
    static const struct {
        const char *name, *type, *text;
    } files[] = {
        {"main.js", "text/javascript; charset=utf-8", embedded_main_js},
        {"main.css", "text/css; charset=utf-8", embedded_main_css},
        {"icon.svg", "image/svg+xml", embedded_icon_svg},
    };
    const char *name = json_string(request->parameters, "file");
    for (size_t i = 0; i < G_N_ELEMENTS(files); i++)
        if (g_str_equal(files[i].name, name))
            return request_send_static(request, files[i].type, files[i].text);
    fail(error, WEIR_ERROR_NOT_FOUND, "The dashboard has no file '%s'.", name);
    return NULL;
}
