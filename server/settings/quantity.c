#include "server/settings/quantity.h"

#include <glib.h>
#include <math.h>
#include <stdio.h>

/* A value is written with the first name of the first row in which it is whole. */
static const struct unit_row {
    enum dimension dimension;
    double factor;
    const char *names[5];
} units[] = {
    {DIMENSION_COUNT, 1e9, {"G"}},
    {DIMENSION_COUNT, 1e6, {"M"}},
    {DIMENSION_COUNT, 1, {""}},
    {DIMENSION_COUNT, 1e3, {"K"}},
    {DIMENSION_BYTES, 1 << 30, {"G", "GB", "GiB", "Gi"}},
    {DIMENSION_BYTES, 1 << 20, {"M", "MB", "MiB", "Mi"}},
    {DIMENSION_BYTES, 1 << 10, {"K", "KB", "KiB", "Ki"}},
    {DIMENSION_BYTES, 1, {"", "B"}},
    {DIMENSION_SECONDS, 1, {"s", "", "sec"}},
    {DIMENSION_SECONDS, 1e-3, {"ms"}},
    {DIMENSION_SECONDS, 60, {"m", "min"}},
    {DIMENSION_SECONDS, 3600, {"h"}},
    {DIMENSION_SECONDS, 86400, {"d"}},
};

static double factor_of(const char *name, enum dimension dimension)
{
    for (const struct unit_row *unit = units; unit < units + G_N_ELEMENTS(units); unit++)
        for (const char *const *known = unit->names; *known && unit->dimension == dimension; known++)
            if (g_ascii_strcasecmp(*known, name) == 0)
                return unit->factor;
    return NAN;
}

/* "2,048" is a count, but "1,500s" and "1,500G" may have a decimal comma. */
static bool is_thousands_separator(const char *at, enum dimension dimension)
{
    return (*at == '_' || (*at == ',' && dimension == DIMENSION_COUNT && !at[strspn(at, "0123456789,")])) &&
           strspn(at + 1, "0123456789") == 3;
}

bool quantity_parse(const char *text, enum dimension dimension, double *value)
{
    g_autoptr(GString) digits = g_string_new(NULL);
    for (; g_ascii_isdigit(*text) || *text == '.' || (digits->len && is_thousands_separator(text, dimension));
         text++)
        if (*text != ',' && *text != '_')
            g_string_append_c(digits, *text);

    char *end;
    double number = g_ascii_strtod(digits->str, &end),
           factor = factor_of(text + strspn(text, " "), dimension);
    if (!digits->len || *end || isnan(factor))
        return false;
    *value = dimension == DIMENSION_SECONDS ? number * factor : round(number * factor);
    /* A point in a bare count is a fraction, or else separates thousands: neither is guessed at. */
    return dimension == DIMENSION_SECONDS || factor > 1 || !strchr(digits->str, '.');
}

struct quantity_text quantity_format(double value, enum dimension dimension)
{
    const struct unit_row *chosen = NULL;
    for (const struct unit_row *unit = units; unit < units + G_N_ELEMENTS(units); unit++) {
        double count = value / unit->factor;
        bool whole = count >= 1 && count == floor(count);
        if (unit->dimension == dimension && (whole || unit->factor == 1))
            chosen = unit;
        if (unit->dimension == dimension && whole)
            break;
    }
    struct quantity_text result;
    snprintf(result.text, sizeof result.text, "%.15g%s", value / chosen->factor, chosen->names[0]);
    return result;
}
