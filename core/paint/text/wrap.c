#include "core/paint/text/wrap.h"

/* Whether a line may end before this cluster, given that it adds `ending` there. */
static bool may_wrap_before(const struct shaped *shaped, int index, double spare_width,
                            const struct cluster **ending)
{
    *ending = cluster_at(shaped, index - 1)->is_soft_hyphen ? &shaped->hyphen : NULL;
    return cluster_at(shaped, index)->starts_word && (!*ending || (*ending)->advance <= spare_width);
}

/* The longest line that fits, and at least one character. */
static struct line fill_line(const struct shaped *shaped, int first, double max_width, bool whole_words)
{
    struct line line = {.first = first, .end = first}, by_word = line, by_character = line;
    double width = 0;
    for (line.next = first;; line.next++) {
        const struct cluster *cluster = cluster_at(shaped, line.next), *ending;
        if (cluster->ends_paragraph) {
            line.next++;
            line.ends_paragraph = true;
            return line;
        }
        if (line.next > first && cluster->starts_character) {
            by_character = line;
            by_character.splits_word = true;
            if (whole_words && may_wrap_before(shaped, line.next, max_width - line.width, &ending)) {
                by_word = line;
                by_word.ending = ending;
            }
        }
        width += cluster->advance;
        if (cluster->is_space)
            continue;
        if (width > max_width && by_character.next > first)
            return by_word.next > first ? by_word : by_character;
        line.end = line.next + 1;
        line.width = width;
    }
}

static struct line ending_in_ellipsis(const struct shaped *shaped, const struct line *last, double max_width)
{
    max_width -= shaped->ellipsis.advance;
    struct line line = fill_line(shaped, last->first, max_width, false);
    if (line.width > max_width)
        line = (struct line){.first = last->first, .end = last->first};
    line.ending = &shaped->ellipsis;
    line.ends_paragraph = true;
    line.baseline = last->baseline;
    return line;
}

/* Sets the baseline, and returns the line's bottom. */
static double stand_line(const struct shaped *shaped, const struct room *room, double top, struct line *line)
{
    double ascent = shaped->main_face->ascent, descent = shaped->main_face->descent;
    for (int i = line->first; i < line->end && room->line_height == 0; i++) {
        ascent = MAX(ascent, cluster_at(shaped, i)->face->ascent);
        descent = MAX(descent, cluster_at(shaped, i)->face->descent);
    }
    double height = room->line_height > 0 ? room->line_height : ascent + descent;
    line->baseline = top + (height + ascent - descent) / 2;
    return top + height;
}

struct wrapping wrap_lines(const struct shaped *shaped, const struct room *room, GArray *lines)
{
    struct wrapping result = {.fits = true};
    g_array_set_size(lines, 0);
    for (int first = 0; first < (int)shaped->clusters->len;) {
        struct line line = fill_line(shaped, first, room->width, true);
        double bottom = stand_line(shaped, room, result.height, &line);
        bool past_end = bottom > room->height || (int)lines->len == room->max_lines;
        result.fits &= !past_end && !line.splits_word && line.width <= room->width;
        if (past_end && lines->len > 0) {
            struct line *last = &g_array_index(lines, struct line, lines->len - 1);
            *last = ending_in_ellipsis(shaped, last, room->width);
            break;
        }
        g_array_append_val(lines, line);
        result.height = bottom;
        first = line.next;
    }
    for (unsigned i = 0; i < lines->len; i++) {
        struct line *line = &g_array_index(lines, struct line, i);
        line->width += line->ending ? line->ending->advance : 0;
        result.width = MAX(result.width, line->width);
    }
    return result;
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
void line_visual_order(const struct shaped *shaped, const struct line *line, int *order)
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
