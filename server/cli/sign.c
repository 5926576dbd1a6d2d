#include <errno.h>
#include <math.h>
#include <string.h>
#include <time.h>

#include <glib.h>

#include "server/cli/commands.h"
#include "server/settings/quantity.h"
#include "server/wire/signature.h"

enum { OPTION_EXPIRES_IN };
static const struct command_option command_options[] = {[OPTION_EXPIRES_IN] = {.name = "expires-in"}, {0}};

/* No client rewrites these. Whatever else it would encode must be encoded before it is signed. */
static const char SENT_AS_THEY_ARE[] = "%/?&=!$()*+,:;@";

static const double LONGEST_LIFE_SECONDS = 100 * 365 * 86400.0;

/* The path and query of a link, which may have a scheme and host; or NULL. */
static const char *find_target(const char *link)
{
    const char *host = link[0] == '/' ? NULL : strstr(link, "://");
    const char *target = host ? strpbrk(host + strlen("://"), "/?") : link;
    return target && target[0] == '/' ? target : NULL;
}

static bool has_parameter(const GString *target, const char *name)
{
    g_autofree char *first = g_strconcat("?", name, "=", NULL), *later = g_strconcat("&", name, "=", NULL);
    const char *query = strchr(target->str, '?');
    return query && (g_str_has_prefix(query, first) || strstr(query, later));
}

static char separator(const GString *target)
{
    return strchr(target->str, '?') ? '&' : '?';
}

static bool add_expiry(GString *target, const char *life, struct error *error)
{
    double seconds;
    if (!quantity_parse(life, DIMENSION_SECONDS, &seconds) || seconds < 1 || seconds > LONGEST_LIFE_SECONDS)
        return fail(error, STATUS_BAD_SCENE,
                    "expires-in: \"%.60s\" is not a time from a second to a century; write one like 3600s.",
                    life);
    if (has_parameter(target, "expires"))
        return fail(error, STATUS_BAD_SCENE, "The target has an expires already; leave out --expires-in.");
    g_string_append_printf(target, "%cexpires=%lld", separator(target), time(NULL) + llround(seconds));
    return true;
}

static bool run_sign(const struct settings *settings, const struct arguments *arguments, struct error *error)
{
    const char *link = arguments->operands[0], *written = find_target(link), *key = settings->signing_keys[0];
    if (!key)
        return fail(error, STATUS_UNAUTHORIZED, "There is no key to sign with; set signing-key.");
    if (!written)
        return fail(error, STATUS_BAD_SCENE,
                    "The target must be a path such as /v1/assets/a.png, or a whole URL.");

    g_autoptr(GString) target =
        g_string_append_uri_escaped(g_string_new(""), written, SENT_AS_THEY_ARE, FALSE);
    if (has_parameter(target, "sig"))
        return fail(error, STATUS_BAD_SCENE, "The target is signed already; leave out its sig.");
    const char *life = arguments->options[OPTION_EXPIRES_IN];
    if (life && !add_expiry(target, life, error))
        return false;

    char signature[SIGNATURE_LENGTH + 1];
    if (!signature_make(key, target->str, target->len, signature))
        return fail_memory(error);
    printf("%.*s%s%csig=%s\n", (int)(written - link), link, target->str, separator(target), signature);
    return fflush(stdout) == 0 ||
           fail(error, STATUS_FORBIDDEN, "Cannot write the link: %s.", strerror(errno));
}

const struct command sign_command = {.name = "sign",
                                     .usage = "TARGET --expires-in 1h",
                                     .summary = "Print a link signed with `signing-key`",
                                     .options = command_options,
                                     .operand_count = 1,
                                     .run = run_sign};
