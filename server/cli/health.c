/* `blendd health`, for images that have no other HTTP client. */
#include <curl/curl.h>

#include "server/cli/commands.h"

enum { PATIENCE_SECONDS = 3 };

static bool check_health(const struct settings *settings, const struct arguments *arguments,
                         struct error *error)
{
    (void)arguments;
    /* Linux takes a connection to "every interface" as one to loopback. */
    char url[320];
    snprintf(url, sizeof url, "http://%s/healthz", settings->listen);
    CURL *curl = curl_easy_init();
    if (!curl)
        return fail_memory(error);
    curl_easy_setopt(curl, CURLOPT_URL, url);
    curl_easy_setopt(curl, CURLOPT_PROXY, "");
    curl_easy_setopt(curl, CURLOPT_FAILONERROR, 1L);
    curl_easy_setopt(curl, CURLOPT_TIMEOUT, (long)PATIENCE_SECONDS);
    CURLcode result = curl_easy_perform(curl);
    curl_easy_cleanup(curl);
    return result == CURLE_OK || fail(error, STATUS_FETCH_FAILED, "%s: %s.", url, curl_easy_strerror(result));
}

const struct command health_command = {.name = "health",
                                       .usage = "",
                                       .summary = "Exit with 0 if the daemon at `listen` answers",
                                       .run = check_health};
