#include "server/source/aws.h"

#include <stdlib.h>
#include <string.h>

#include <glib.h>

#include "core/runtime/numbers.h"
#include "server/source/xml.h"

/* Keys are renewed halfway through their life, and are not used in its last moments. */
static const double RETRY_SECONDS = 10, LAST_MOMENT_SECONDS = 10;

/* The first of two variables that is not empty, without the newline that a secret's file may end in. */
static char *read_variable(const char *name, const char *other_name)
{
    const char *value = getenv(name);
    if (value && *value)
        return g_strstrip(g_strdup(value));
    return other_name ? read_variable(other_name, NULL) : NULL;
}

static const char *amazon_domain(const struct aws *aws)
{
    return g_str_has_prefix(aws->region, "cn-") ? "amazonaws.com.cn" : "amazonaws.com";
}

static bool read_web_identity(struct aws *aws, struct error *error)
{
    if (!(aws->token_file = read_variable("AWS_WEB_IDENTITY_TOKEN_FILE", NULL)))
        return true;
    if (!(aws->role = read_variable("AWS_ROLE_ARN", NULL)))
        return fail(error, STATUS_BAD_SCENE, "mounts: AWS_WEB_IDENTITY_TOKEN_FILE needs AWS_ROLE_ARN too.");
    if (!(aws->session_name = read_variable("AWS_ROLE_SESSION_NAME", NULL)))
        aws->session_name = g_strdup("blendd");
    if (!(aws->sts_endpoint = read_variable("AWS_ENDPOINT_URL_STS", "AWS_ENDPOINT_URL")))
        aws->sts_endpoint = g_strdup_printf("https://sts.%s.%s/", aws->region, amazon_domain(aws));
    return origins_add_base(&aws->sts_origins, aws->sts_endpoint) ||
           fail(error, STATUS_BAD_SCENE, "mounts: AWS_ENDPOINT_URL_STS is not an http or https URL.");
}

bool aws_read_environment(struct aws *aws, struct error *error)
{
    *aws = (struct aws){.region = read_variable("AWS_REGION", "AWS_DEFAULT_REGION"),
                        .s3_endpoint = read_variable("AWS_ENDPOINT_URL_S3", "AWS_ENDPOINT_URL"),
                        .keys = {read_variable("AWS_ACCESS_KEY_ID", NULL),
                                 read_variable("AWS_SECRET_ACCESS_KEY", NULL),
                                 read_variable("AWS_SESSION_TOKEN", NULL)}};
    if (!aws->region)
        aws->region = g_strdup("us-east-1");
    if (aws->region[strspn(aws->region, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "-_")])
        return fail(error, STATUS_BAD_SCENE, "mounts: AWS_REGION must be a name such as eu-west-1.");
    if (!aws->keys.id != !aws->keys.secret)
        return fail(error, STATUS_BAD_SCENE,
                    "mounts: set both AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, or neither.");
    return aws->keys.id || read_web_identity(aws, error);
}

static void free_keys(struct aws_keys *keys)
{
    g_free(keys->id);
    g_free(keys->secret);
    g_free(keys->session_token);
}

void aws_free(struct aws *aws)
{
    free_keys(&aws->keys);
    origins_free(&aws->sts_origins);
    g_free(aws->region);
    g_free(aws->s3_endpoint);
    g_free(aws->token_file);
    g_free(aws->role);
    g_free(aws->session_name);
    g_free(aws->sts_endpoint);
}

char *aws_bucket_url(const struct aws *aws, const char *bucket)
{
    if (aws->s3_endpoint)
        return g_build_path("/", aws->s3_endpoint, bucket, "/", NULL);
    /* Amazon's certificate does not cover a host name with further dots. */
    if (bucket[strspn(bucket, G_CSET_a_2_z G_CSET_DIGITS "-")])
        return g_strdup_printf("https://s3.%s.%s/%s/", aws->region, amazon_domain(aws), bucket);
    return g_strdup_printf("https://%s.s3.%s.%s/", bucket, aws->region, amazon_domain(aws));
}

bool aws_is_ready(const struct aws *aws)
{
    return !aws->token_file || seconds_now() < aws->expires_at;
}

bool aws_needs_renewal(const struct aws *aws)
{
    return aws->token_file && (!aws_is_ready(aws) || seconds_now() >= aws->renew_at);
}

static void add_field(GString *form, const char *name, const char *value)
{
    g_string_append_printf(form, "&%s=", name);
    g_string_append_uri_escaped(form, value, NULL, FALSE);
}

char *aws_begin_renewal(struct aws *aws, struct error *error)
{
    aws->renew_at = seconds_now() + RETRY_SECONDS;
    g_autofree char *token = NULL;
    if (!g_file_get_contents(aws->token_file, &token, NULL, NULL)) {
        fail(error, STATUS_FETCH_FAILED, "The file that AWS_WEB_IDENTITY_TOKEN_FILE names cannot be read.");
        return NULL;
    }
    GString *form = g_string_new("Action=AssumeRoleWithWebIdentity&Version=2011-06-15");
    add_field(form, "RoleArn", aws->role);
    add_field(form, "RoleSessionName", aws->session_name);
    add_field(form, "WebIdentityToken", g_strstrip(token));
    return g_string_free(form, FALSE);
}

struct issued_keys {
    struct aws_keys keys;
    double lifetime;
};

static void read_grant(void *context, const char *parent, const char *name, const char *text)
{
    struct issued_keys *grant = context;
    if (strcmp(parent, "Credentials") != 0)
        return;
    g_autofree char *value = g_strstrip(g_strdup(text));
    const char *const names[] = {"AccessKeyId", "SecretAccessKey", "SessionToken"};
    char **keys[] = {&grant->keys.id, &grant->keys.secret, &grant->keys.session_token};
    for (int i = 0; i < COUNT_OF(names); i++)
        if (strcmp(name, names[i]) == 0 && !*keys[i] && !strpbrk(value, "\r\n"))
            *keys[i] = g_strdup(value);
    g_autoptr(GDateTime) end =
        strcmp(name, "Expiration") == 0 ? g_date_time_new_from_iso8601(value, NULL) : NULL;
    if (end)
        grant->lifetime = (double)(g_date_time_to_unix(end) - time(NULL));
}

bool aws_finish_renewal(struct aws *aws, const struct blob *reply, struct error *error)
{
    struct issued_keys grant = {0};
    if (!xml_visit(reply, read_grant, &grant) || !grant.keys.id || !grant.keys.secret ||
        grant.lifetime <= 0) {
        free_keys(&grant.keys);
        return fail(error, STATUS_FETCH_FAILED,
                    "The token service gave no keys for S3 that are still valid.");
    }
    free_keys(&aws->keys);
    aws->keys = grant.keys;
    aws->renew_at = seconds_now() + grant.lifetime / 2;
    aws->expires_at = seconds_now() + MAX(grant.lifetime - LAST_MOMENT_SECONDS, grant.lifetime / 2);
    return true;
}
