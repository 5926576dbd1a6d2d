#include "core/runtime/names.h"

#include <stdio.h>
#include <string.h>

#include "core/runtime/numbers.h"

enum { MAX_COMPARED = 32 };

/* The next character that counts, in lower case; 0 at the end. */
static char next_letter(const char **text)
{
    while (**text == '-' || **text == '_' || **text == ' ')
        ++*text;
    char letter = **text;
    *text += letter != '\0';
    return letter >= 'A' && letter <= 'Z' ? (char)(letter - 'A' + 'a') : letter;
}

bool same_name(const char *a, const char *b)
{
    for (char letter; (letter = next_letter(&a)) == next_letter(&b);)
        if (!letter)
            return true;
    return false;
}

const struct name *name_find(const struct name *names, const char *text)
{
    /* Folded once, so that a long run of separators is not walked again for every name. */
    char folded[MAX_COMPARED + 1] = "";
    for (int i = 0; i < MAX_COMPARED && (folded[i] = next_letter(&text)); i++)
        continue;
    for (; names->text; names++)
        if ((names->text[0] | 0x20) == folded[0] && same_name(names->text, folded))
            return names;
    return NULL;
}

bool name_is_usual(const struct name *names, const struct name *name)
{
    while (names->value != name->value)
        names++;
    return names == name;
}

static int fold(const char *text, char letters[MAX_COMPARED])
{
    int length = 0;
    while (length < MAX_COMPARED && (letters[length] = next_letter(&text)))
        length++;
    return length;
}

/* The fewest insertions, deletions, replacements and swaps of neighbours. */
static int edit_distance(const char *a, int a_length, const char *b, int b_length)
{
    int cost[MAX_COMPARED + 1][MAX_COMPARED + 1] = {{0}};
    for (int i = 0; i <= a_length; i++) {
        for (int j = 0; j <= b_length; j++) {
            if (i == 0 || j == 0) {
                cost[i][j] = i + j;
                continue;
            }
            int best = MIN(cost[i - 1][j], cost[i][j - 1]) + 1;
            best = MIN(best, cost[i - 1][j - 1] + (a[i - 1] != b[j - 1]));
            if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
                best = MIN(best, cost[i - 2][j - 2] + 1);
            cost[i][j] = best;
        }
    }
    return cost[a_length][b_length];
}

void guess_consider(struct guess *guess, const char *candidate)
{
    char given[MAX_COMPARED], known[MAX_COMPARED];
    int given_length = fold(guess->text, given), known_length = fold(candidate, known);
    int distance = edit_distance(given, given_length, known, known_length);
    int shorter = MIN(given_length, known_length), longer = MAX(given_length, known_length);
    bool one_holds_the_other = shorter >= 4 && distance == longer - shorter;
    bool near = distance <= MAX(longer / 3, 1) || one_holds_the_other;
    /* The last word of a compound is what it names: "fontSize" is a size. */
    bool ends_it = known_length < given_length &&
                   memcmp(given + given_length - known_length, known, (size_t)known_length) == 0;
    if (near && (!guess->nearest || distance < guess->distance + ends_it)) {
        guess->nearest = candidate;
        guess->distance = distance;
    }
}

struct advice name_advice(const struct name *names, const char *text)
{
    struct advice advice;
    struct guess guess = {.text = text};
    for (const struct name *name = names; name->text; name++)
        guess_consider(&guess, name->text);
    if (guess.nearest) {
        snprintf(advice.text, sizeof advice.text, "did you mean \"%s\"?", guess.nearest);
        return advice;
    }
    size_t length = 0, room = sizeof advice.text - sizeof ", ...";
    for (const struct name *name = names; name->text; name++) {
        if (!name_is_usual(names, name))
            continue;
        const char *lead = name == names ? "use one of " : ", ";
        if (length + strlen(lead) + strlen(name->text) > room) {
            snprintf(advice.text + length, sizeof advice.text - length, ", ...");
            return advice;
        }
        length +=
            (size_t)snprintf(advice.text + length, sizeof advice.text - length, "%s%s", lead, name->text);
    }
    snprintf(advice.text + length, sizeof advice.text - length, ".");
    return advice;
}
