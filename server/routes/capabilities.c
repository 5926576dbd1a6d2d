/* GET /v1/capabilities. */
#include "core/paint/fonts.h"
#include "core/simd/isa.h"
#include "server/routes/handlers.h"

/* A collection that fails to grow becomes NULL, as does whatever it is then packed into. */
static void keep_if(bool grew, json_t **collection)
{
    if (grew)
        return;
    json_decref(*collection);
    *collection = NULL;
}

static void add_name(void *list, const char *name)
{
    keep_if(json_array_append_new(*(json_t **)list, json_string(name)) == 0, list);
}

static void add_limit(void *object, const char *name, double value)
{
    json_t *number = value == (double)(json_int_t)value ? json_integer((json_int_t)value) : json_real(value);
    keep_if(json_object_set_new(*(json_t **)object, name, number) == 0, object);
}

static json_t *blend_names(void)
{
    json_t *names = json_array();
    for (int mode = 0; mode < BLEND_EQUATION; mode++)
        for (const char *const *name = blend_modes[mode].names; *name; name++)
            add_name(&names, *name);
    add_name(&names, "premultiplied");
    return names;
}

static json_t *format_names(enum format_trait trait)
{
    json_t *names = json_array();
    for (enum image_format format = 0; format < FORMAT_COUNT; format++)
        if (format_has(format, trait))
            add_name(&names, format_name(format));
    return names;
}

bool prepare_capabilities(struct request *request, struct error *error)
{
    const struct settings *settings = request->service->settings;
    json_t *fonts = json_array(), *limits = json_object();
    fonts_list(add_name, &fonts);
    settings_list_limits(settings, add_limit, &limits);
    json_t *sources = json_pack("{sb sb sb}", "assets", settings->assets != NULL, "templates",
                                settings->templates != NULL, "urls", settings->allow_origins != NULL);
    return reply_json(&request->reply,
                      json_pack("{ss ss si so s{so so} so so so}", "version", BLENDD_VERSION, "isa",
                                isa_names[isa_chosen()], "threads", settings->threads, "blends",
                                blend_names(), "formats", "input", format_names(FORMAT_IS_READ), "output",
                                format_names(FORMAT_IS_WRITTEN), "fonts", fonts, "sources", sources, "limits",
                                limits),
                      error);
}
