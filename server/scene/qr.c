/* The keys of a QR code. */
#include <string.h>

#include "server/scene/colour.h"
#include "server/scene/topic.h"

static const struct name level_names[] = {
    {"L", QR_LEVEL_L}, {"M", QR_LEVEL_M}, {"Q", QR_LEVEL_Q}, {"H", QR_LEVEL_H}, {0}};

static bool read_message(struct reader *reader, const struct key *key, json_t *value, void *field)
{
    return string_type.read(reader, key, value, field) &&
           check_text_nbytes(reader, reader->text_nbytes += strlen(*(const char **)field));
}
static const struct type message_type = {.read = read_message, .schema = "{'type':'string'}"};

static const struct key qr_keys[] = {
    {"qr", &message_type, LAYER(qr.string), .only = QR_CODES, .makes = "a QR code",
     .help = "A string, drawn as a QR code."},
    {"color", &colour_type, LAYER(qr.colour), .alias = "colour", .only = QR_CODES,
     .help = "Of the dark modules; black by default."},
    {"level", &name_type, LAYER(qr.level), .names = level_names, .only = QR_CODES,
     .help = "Of error correction, from L, the least, to H."},
};

const struct topic qr_topic = {KEYS(qr_keys)};
