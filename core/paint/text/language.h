/* What a text's language and scripts mean for its fonts. Any thread may call these. */
#pragma once

#include <glib.h>
#include <hb.h>

/* The traditions that write the same Han characters in different forms. */
enum han_forms { HAN_UNKNOWN, HAN_SIMPLIFIED, HAN_TRADITIONAL, HAN_HONG_KONG, HAN_JAPANESE, HAN_KOREAN };

/* By a BCP 47 tag, which may be NULL. */
enum han_forms han_forms_of_tag(const char *tag);

/* Japanese if there is kana, Korean if there is Hangul, and else Chinese. */
enum han_forms han_forms_of_text(const gunichar *characters, int count);

/* English for NULL, so that the daemon's locale plays no part. */
hb_language_t language_of_tag(const char *tag);

/* How the name of Noto's family for a script ends; NULL if the script has none. It lasts for ever. */
const char *script_suffix(GUnicodeScript script, enum han_forms forms);
