#include "core/paint/text/wrap.h"

#include <math.h>

/* In pixels. A box as large as the text was measured to be must hold it, whatever rounding came between. */
static const double TOLERANCE = 0.01;

struct room {
    double size;          /* An em in pixels. */
    double width, height; /* Either may be infinite. */
};

/* How far a line reaches from its baseline. */
struct line_box {
    double above, below;
};

/* Whether a line may end before this cluster, given that it adds `ending` there. */
static bool may_wrap_before(const struct shaped_text *shaped, int index, double spare_width,
                            const struct cluster **ending)
{
    const struct cluster *last = cluster_at(shaped, index - 1);
    *ending = last->is_soft_hyphen ? &shaped->runs[last->run].hyphen : NULL;
    return cluster_at(shaped, index)->starts_word && (!*ending || (*ending)->advance <= spare_width);
}

/* The longest line that fits, and at least one character. */
static struct text_line fill_line(const struct shaped_text *shaped, int first, double max_width,
                                  bool whole_words)
{
    struct text_line line = {.first = first, .end = first}, by_word = line, by_grapheme = line;
    double width = 0;
    for (line.next = first;; line.next++) {
        const struct cluster *cluster = cluster_at(shaped, line.next), *ending;
        if (cluster->ends_paragraph) {
            line.next++;
            line.ends_paragraph = true;
            return line;
        }
        if (line.next > first && cluster->starts_grapheme) {
            by_grapheme = line;
            by_grapheme.splits_word = true;
            if (whole_words && may_wrap_before(shaped, line.next, max_width - line.width, &ending)) {
                by_word = line;
                by_word.ending = ending;
            }
        }
        width += cluster->advance;
        if (cluster->is_space)
            continue;
        if (width > max_width && by_grapheme.next > first)
            return by_word.next > first ? by_word : by_grapheme;
        line.end = line.next + 1;
        line.width = width;
    }
}

/* The ellipsis is in the style of the last character that would fit without it. */
static struct text_line ending_in_ellipsis(const struct shaped_text *shaped, const struct text_line *last,
                                           double max_width)
{
    struct text_line line = fill_line(shaped, last->first, max_width, false);
    const struct cluster *ellipsis =
        &shaped->runs[cluster_at(shaped, MAX(line.end - 1, line.first))->run].ellipsis;
    max_width -= ellipsis->advance;
    line = fill_line(shaped, last->first, max_width, false);
    if (line.width > max_width)
        line = (struct text_line){.first = last->first, .end = last->first};
    line.ending = ellipsis;
    line.ends_paragraph = true;
    return line;
}

/* As Chromium has it: a descent that rounding would cut takes a pixel from the ascent, and an odd pixel goes
 * below. */
static double whole_baseline(double ascent, double descent, double line_height)
{
    int moved = round(descent) < descent && round(ascent) >= 1;
    return floor((line_height + round(ascent) - round(descent)) / 2 + 1e-6) - moved;
}

/* As CSS's inline box: half of what the line height leaves over goes above the font, and half below. */
static struct line_box inline_box(const struct shaped_text *shaped, const struct room *room,
                                  const struct face *face, double run_size)
{
    double em = room->size * run_size, height = shaped->text->line_height * em;
    if (height == 0 && shaped->in_flow)
        height = round(face->ascent * em) + round(face->descent * em) + round(face->line_gap * em);
    else if (height == 0)
        height = (face->ascent + face->descent + face->line_gap) * em;
    double above = (height + (face->ascent - face->descent) * em) / 2;
    above = shaped->in_flow ? whole_baseline(face->ascent * em, face->descent * em, height) : above;
    return (struct line_box){above / room->size, (height - above) / room->size};
}

static struct line_box box_around(struct line_box a, struct line_box b)
{
    return (struct line_box){MAX(a.above, b.above), MAX(a.below, b.below)};
}

/* Fallback fonts count only when the line height is the fonts' own. */
static struct line_box box_of_line(const struct shaped_text *shaped, const struct room *room,
                                   const struct text_line *line)
{
    struct line_box box = inline_box(shaped, room, shaped->main_face, 1);
    const struct cluster *counted = NULL;
    for (int i = line->first; i < line->end; i++) {
        const struct cluster *cluster = cluster_at(shaped, i);
        if (counted && cluster->face == counted->face && cluster->run == counted->run)
            continue;
        const struct shaped_run *run = &shaped->runs[cluster->run];
        box = box_around(box, inline_box(shaped, room, run->main_face, run->size));
        if (shaped->text->line_height == 0)
            box = box_around(box, inline_box(shaped, room, cluster->face, run->size));
        counted = cluster;
    }
    return box;
}

static void add_line(struct wrapping *wrapping, struct text_line line, struct line_box box, GArray *lines)
{
    line.width += line.ending ? line.ending->advance : 0;
    line.baseline = wrapping->height + box.above;
    if (wrapping->line_count++ == 0)
        wrapping->first_baseline = line.baseline;
    wrapping->width = MAX(wrapping->width, line.width);
    wrapping->height += box.above + box.below;
    if (lines)
        g_array_append_val(lines, line);
}

/* A line is added once the next is known to fit, since else it ends in an ellipsis. */
static struct wrapping wrap_lines(const struct shaped_text *shaped, const struct room *room, GArray *lines)
{
    struct wrapping result = {.size = room->size, .fits = true};
    struct text_line line = fill_line(shaped, 0, room->width, true);
    struct line_box box = box_of_line(shaped, room, &line);
    for (;;) {
        double bottom = result.height + box.above + box.below;
        result.fits &= bottom <= room->height && !line.splits_word && line.width <= room->width;
        if (line.next == (int)shaped->clusters->len)
            break;
        struct text_line next = fill_line(shaped, line.next, room->width, true);
        struct line_box next_box = box_of_line(shaped, room, &next);
        if (bottom + next_box.above + next_box.below > room->height ||
            result.line_count + 1 == shaped->text->max_lines) {
            line = ending_in_ellipsis(shaped, &line, room->width);
            result.fits = false;
            break;
        }
        add_line(&result, line, box, lines);
        line = next;
        box = next_box;
    }
    add_line(&result, line, box, lines);
    return result;
}

double stroke_margin(const struct text *text)
{
    return ceil(text->stroke_width);
}

static struct room room_at(const struct shaped_text *shaped, double size, double width, double height)
{
    double taken = 2 * stroke_margin(shaped->text) - TOLERANCE;
    return (struct room){size, (width - taken) / size, (height - taken) / size};
}

static bool fits_at(const struct shaped_text *shaped, double size, double width, double height)
{
    struct room room = room_at(shaped, size, width, height);
    return wrap_lines(shaped, &room, NULL).fits;
}

/* Only whole sizes are tried on the way down, so that titles of different lengths share their glyphs. */
static double size_that_fits(const struct shaped_text *shaped, double width, double height)
{
    double least = shaped->text->min_size;
    if (least == 0 || least >= shaped->size || fits_at(shaped, shaped->size, width, height))
        return shaped->size;
    double small = floor(least), too_large = ceil(shaped->size);
    while (too_large - small > 1) {
        double middle = floor((small + too_large) / 2);
        *(fits_at(shaped, middle, width, height) ? &small : &too_large) = middle;
    }
    return MAX(small, least);
}

/* The least width, to a quarter of a pixel, at which the text takes no more lines. */
static double balanced_width(const struct shaped_text *shaped, struct room room)
{
    struct wrapping greedy = wrap_lines(shaped, &room, NULL);
    if (!greedy.fits || greedy.line_count == 1 || isinf(room.width))
        return room.width;
    double too_narrow = 0, enough = room.width;
    while ((enough - too_narrow) * room.size > 0.25) {
        room.width = (too_narrow + enough) / 2;
        struct wrapping tried = wrap_lines(shaped, &room, NULL);
        *(tried.fits && tried.line_count == greedy.line_count ? &enough : &too_narrow) = room.width;
    }
    return enough;
}

struct wrapping wrap_in_box(const struct shaped_text *shaped, double width, double height, GArray *lines)
{
    struct room room = room_at(shaped, size_that_fits(shaped, width, height), width, height);
    if (shaped->text->balance)
        room.width = balanced_width(shaped, room);
    return wrap_lines(shaped, &room, lines);
}

struct text_metrics text_measure(const struct shaped_text *shaped, double width)
{
    return text_measure_within(shaped, width, INFINITY);
}

struct text_metrics text_measure_within(const struct shaped_text *shaped, double width, double height)
{
    struct wrapping wrapping = wrap_in_box(shaped, width, height, NULL);
    double margin = stroke_margin(shaped->text);
    return (struct text_metrics){wrapping.width * wrapping.size + 2 * margin,
                                 wrapping.height * wrapping.size + 2 * margin,
                                 wrapping.first_baseline * wrapping.size + margin};
}

static void reverse(int *first, int *last)
{
    for (; first < last; first++, last--) {
        int kept = *first;
        *first = *last;
        *last = kept;
    }
}

/* Rule L2 of the Unicode Bidirectional Algorithm: from the deepest level to 1, turn each run round. */
void line_visual_order(const struct shaped_text *shaped, const struct text_line *line, int *order)
{
    int count = line->end - line->first, deepest = 0;
    for (int i = 0; i < count; i++) {
        order[i] = line->first + i;
        deepest = MAX(deepest, cluster_at(shaped, order[i])->level);
    }
    for (int level = deepest; level >= 1; level--) {
        for (int start = 0, end = 0; start < count; start = ++end) {
            while (end < count && cluster_at(shaped, order[end])->level >= level)
                end++;
            if (end > start)
                reverse(order + start, order + end - 1);
        }
    }
}
