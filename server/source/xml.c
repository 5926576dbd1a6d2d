#include "server/source/xml.h"

#include <glib.h>

struct xml_reading {
    xml_visitor *visit;
    void *context;
    GString *text;
};

static void take_text(GMarkupParseContext *parser, const char *text, gsize nbytes, void *context,
                      GError **error)
{
    (void)parser, (void)error;
    struct xml_reading *reading = context;
    g_string_append_len(g_string_truncate(reading->text, 0), text, (gssize)nbytes);
}

static void end_element(GMarkupParseContext *parser, const char *name, void *context, GError **error)
{
    (void)error;
    struct xml_reading *reading = context;
    const GSList *parent = g_markup_parse_context_get_element_stack(parser)->next;
    reading->visit(reading->context, parent ? parent->data : "", name, reading->text->str);
    g_string_truncate(reading->text, 0);
}

bool xml_visit(const struct blob *document, xml_visitor *visit, void *context)
{
    static const GMarkupParser callbacks = {.end_element = end_element, .text = take_text};
    g_autoptr(GString) text = g_string_new("");
    struct xml_reading reading = {visit, context, text};
    g_autoptr(GMarkupParseContext) parser = g_markup_parse_context_new(&callbacks, 0, &reading, NULL);
    return g_markup_parse_context_parse(parser, (const char *)document->bytes, (gssize)document->nbytes,
                                        NULL) &&
           g_markup_parse_context_end_parse(parser, NULL);
}
