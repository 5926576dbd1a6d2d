#include "core/paint/text/language.h"

#include <glib-object.h>
#include <pthread.h>
#include <stdbool.h>

#include "core/runtime/numbers.h"

static const struct {
    const char *tag, *suffix;
} traditions[] = {
    [HAN_SIMPLIFIED] = {"zh-hans", "CJK SC"}, [HAN_TRADITIONAL] = {"zh-hant", "CJK TC"},
    [HAN_HONG_KONG] = {"zh-hk", "CJK HK"},    [HAN_JAPANESE] = {"ja", "CJK JP"},
    [HAN_KOREAN] = {"ko", "CJK KR"},
};

static bool starts_with_subtag(const char *tag, const char *subtag)
{
    size_t length = strlen(subtag);
    return g_ascii_strncasecmp(tag, subtag, length) == 0 && !g_ascii_isalnum(tag[length]);
}

static bool has_subtag(const char *tag, const char *subtag)
{
    while ((tag = strpbrk(tag, "-_"))) {
        if (starts_with_subtag(++tag, subtag))
            return true;
    }
    return false;
}

enum han_forms han_forms_of_tag(const char *tag)
{
    if (!tag)
        return HAN_UNKNOWN;
    if (starts_with_subtag(tag, "ja"))
        return HAN_JAPANESE;
    if (starts_with_subtag(tag, "ko"))
        return HAN_KOREAN;
    bool cantonese = starts_with_subtag(tag, "yue");
    if (!cantonese && !starts_with_subtag(tag, "zh") && !starts_with_subtag(tag, "cmn"))
        return HAN_UNKNOWN;
    if (has_subtag(tag, "hans"))
        return HAN_SIMPLIFIED;
    if (cantonese || has_subtag(tag, "hk") || has_subtag(tag, "mo"))
        return HAN_HONG_KONG;
    return has_subtag(tag, "hant") || has_subtag(tag, "tw") ? HAN_TRADITIONAL : HAN_SIMPLIFIED;
}

enum han_forms han_forms_of_text(const gunichar *characters, int count)
{
    for (int i = 0; i < count; i++) {
        GUnicodeScript script = g_unichar_get_script(characters[i]);
        if (script == G_UNICODE_SCRIPT_HIRAGANA || script == G_UNICODE_SCRIPT_KATAKANA)
            return HAN_JAPANESE;
        if (script == G_UNICODE_SCRIPT_HANGUL)
            return HAN_KOREAN;
    }
    return HAN_SIMPLIFIED;
}

/* HarfBuzz keeps every tag for ever, so it is given only the first subtag, of which there are few. */
hb_language_t language_of_tag(const char *tag)
{
    enum han_forms forms = han_forms_of_tag(tag);
    if (!tag || forms != HAN_UNKNOWN)
        return hb_language_from_string(tag ? traditions[forms].tag : "en", -1);
    return hb_language_from_string(tag, (int)MIN(strcspn(tag, "-_"), 3));
}

static GEnumClass *script_names;

static void load_script_names(void)
{
    script_names = g_type_class_ref(G_TYPE_UNICODE_SCRIPT);
}

const char *script_suffix(GUnicodeScript script, enum han_forms forms)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    switch (script) {
    case G_UNICODE_SCRIPT_COMMON:
    case G_UNICODE_SCRIPT_LATIN:
        return NULL;
    case G_UNICODE_SCRIPT_HAN:
    case G_UNICODE_SCRIPT_HIRAGANA:
    case G_UNICODE_SCRIPT_KATAKANA:
    case G_UNICODE_SCRIPT_HANGUL:
    case G_UNICODE_SCRIPT_BOPOMOFO:
        return traditions[forms].suffix;
    default:
        pthread_once(&once, load_script_names);
        const GEnumValue *name = g_enum_get_value(script_names, script);
        return name ? name->value_nick : NULL;
    }
}
