/* The colour functions of CSS Color 4. As in browsers, a colour outside sRGB is clipped to it. */
#include <math.h>
#include <string.h>

#include "core/runtime/numbers.h"
#include "server/scene/colour.h"

#define SPACES " \t\r\n"

/* Any larger number is as good as this, and its cube is still finite. */
static const double FAR = 1e9;

static void transform(const double matrix[3][3], double v[3])
{
    double x = v[0], y = v[1], z = v[2];
    for (int i = 0; i < 3; i++)
        v[i] = matrix[i][0] * x + matrix[i][1] * y + matrix[i][2] * z;
}

/* Each of these turns a function's three numbers into sRGB's, from 0 to 1 if it is in gamut. */

static void from_srgb(double v[3])
{
    (void)v;
}

static void from_bytes(double v[3])
{
    for (int i = 0; i < 3; i++)
        v[i] /= 255;
}

static void from_linear(double v[3])
{
    for (int i = 0; i < 3; i++)
        v[i] = v[i] <= 0.0031308 ? 12.92 * v[i] : 1.055 * pow(v[i], 1 / 2.4) - 0.055;
}

static void from_display_p3(double v[3])
{
    static const double to_srgb[3][3] = {
        {1.2249402, -0.2249402, 0}, {-0.0420570, 1.0420570, 0}, {-0.0196376, -0.0786360, 1.0982736}};
    for (int i = 0; i < 3; i++)
        v[i] = v[i] <= 0.04045 ? v[i] / 12.92 : pow((v[i] + 0.055) / 1.055, 2.4);
    transform(to_srgb, v);
    from_linear(v);
}

static void from_hsl(double v[3])
{
    static const double phases[] = {0, 8, 4};
    double hue = v[0] / 30, lightness = CLAMP(v[2] / 100, 0, 1);
    double reach = CLAMP(v[1] / 100, 0, 1) * MIN(lightness, 1 - lightness);
    for (int i = 0; i < 3; i++) {
        double k = fmod(phases[i] + hue, 12);
        v[i] = lightness - reach * CLAMP(MIN(k - 3, 9 - k), -1, 1);
    }
}

static void from_hwb(double v[3])
{
    double white = MAX(v[1] / 100, 0), black = MAX(v[2] / 100, 0), sum = MAX(white + black, 1);
    v[1] = 100;
    v[2] = 50;
    from_hsl(v);
    for (int i = 0; i < 3; i++)
        v[i] = v[i] * (1 - (white + black) / sum) + white / sum;
}

static void from_lab(double v[3])
{
    static const double d50[3] = {0.9642957, 1, 0.8251046};
    static const double xyz_to_srgb[3][3] = {{3.1341359, -1.6173863, -0.4906619},
                                             {-0.9787955, 1.9162546, 0.0334427},
                                             {0.0719554, -0.2289768, 1.4053861}};
    double y = (CLAMP(v[0], 0, 100) + 16) / 116, f[3] = {y + v[1] / 500, y, y - v[2] / 200};
    for (int i = 0; i < 3; i++)
        v[i] = d50[i] * (f[i] > 6.0 / 29 ? pow(f[i], 3) : (116 * f[i] - 16) * 27 / 24389);
    transform(xyz_to_srgb, v);
    from_linear(v);
}

static void from_oklab(double v[3])
{
    static const double to_cones[3][3] = {{1, 0.3963377774, 0.2158037573},
                                          {1, -0.1055613458, -0.0638541728},
                                          {1, -0.0894841775, -1.2914855480}};
    static const double cones_to_srgb[3][3] = {{4.0767416621, -3.3077115913, 0.2309699292},
                                               {-1.2684380046, 2.6097574011, -0.3413193965},
                                               {-0.0041960863, -0.7034186147, 1.7076147010}};
    v[0] = CLAMP(v[0], 0, 1);
    transform(to_cones, v);
    for (int i = 0; i < 3; i++)
        v[i] = pow(v[i], 3);
    transform(cones_to_srgb, v);
    from_linear(v);
}

/* In `whole`, it marks a hue. A hue that comes last makes the colour polar. */
enum { HUE = 360 };

static const struct function {
    const char *name, *space; /* The space is color()'s first argument. */
    double whole[3];          /* What 100% is. */
    void (*convert)(double v[3]);
} functions[] = {
    {"rgb", "", {255, 255, 255}, from_bytes}, {"rgba", "", {255, 255, 255}, from_bytes},
    {"hsl", "", {HUE, 100, 100}, from_hsl},   {"hsla", "", {HUE, 100, 100}, from_hsl},
    {"hwb", "", {HUE, 100, 100}, from_hwb},   {"lab", "", {100, 125, 125}, from_lab},
    {"lch", "", {100, 150, HUE}, from_lab},   {"oklab", "", {1, 0.4, 0.4}, from_oklab},
    {"oklch", "", {1, 0.4, HUE}, from_oklab}, {"color", "srgb-linear", {1, 1, 1}, from_linear},
    {"color", "srgb", {1, 1, 1}, from_srgb},  {"color", "display-p3", {1, 1, 1}, from_display_p3},
};

/* Passes the word, if it is next, and the spaces after it. */
static bool take(const char **text, const char *word)
{
    if (strncasecmp(*text, word, strlen(word)) != 0)
        return false;
    *text += strlen(word);
    *text += strspn(*text, SPACES);
    return true;
}

static bool take_number(const char **text, double whole, double *number)
{
    *number = 0;
    if (take(text, "none"))
        return true;
    if (!(whole == HUE ? scan_angle : scan_number)(*text, number, text))
        return false;
    *number = CLAMP(*number, -FAR, FAR);
    *number = take(text, "%") ? *number * whole / 100 : *number;
    *number -= whole == HUE ? HUE * floor(*number / HUE) : 0;
    return take(text, "");
}

static bool take_arguments(const char *text, const struct function *function, double v[4])
{
    for (int i = 0; i < 3; i++) {
        if (i > 0)
            take(&text, ",");
        if (!take_number(&text, function->whole[i], &v[i]))
            return false;
    }
    v[3] = 1;
    if ((take(&text, ",") || take(&text, "/") || *text != ')') && !take_number(&text, 1, &v[3]))
        return false;
    return take(&text, ")") && *text == '\0';
}

bool parse_colour_function(const char *text, struct colour *colour)
{
    for (const struct function *function = functions; function < functions + COUNT_OF(functions);
         function++) {
        const char *rest = text;
        double v[4];
        if (!take(&rest, function->name) || !take(&rest, "(") || !take(&rest, function->space))
            continue;
        if (!take_arguments(rest, function, v))
            return false;
        if (function->whole[2] == HUE) {
            double chroma = MAX(v[1], 0), radians = v[2] * M_PI / 180;
            v[1] = chroma * cos(radians);
            v[2] = chroma * sin(radians);
        }
        function->convert(v);
        *colour = (struct colour){(float)CLAMP(v[0], 0, 1), (float)CLAMP(v[1], 0, 1),
                                  (float)CLAMP(v[2], 0, 1), (float)CLAMP(v[3], 0, 1)};
        return true;
    }
    return false;
}
