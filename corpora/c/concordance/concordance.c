/* Count the words of a text in a hash table, and list the commonest. */
#include <assert.h>
#include <ctype.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    SLOTS = 128,
    LONGEST = 23,
    SHOWN = 5
};

struct entry {
    char word[LONGEST + 1];
    unsigned count;
};

static uint32_t hash(const char *word)
{
    uint32_t value = 2166136261u;
    for (; *word; word++)
        value = (value ^ (unsigned char)*word) * 16777619u;
    return value;
}

/* The slot that holds `word` or is free for it; NULL if the table is full. */
static struct entry *find(struct entry table[SLOTS], const char *word)
{
    const uint32_t home = hash(word);
    for (uint32_t step = 0; step < SLOTS; step++) {
        struct entry *slot = &table[(home + step) % SLOTS];
        if (slot->count == 0 || strcmp(slot->word, word) == 0)
            return slot;
    }
    return NULL;
}

/* Copy the next word in lower case, and return the text after it. */
static const char *next_word(const char *text, char word[LONGEST + 1])
{
    size_t length = 0;
    while (*text && !isalpha((unsigned char)*text))
        text++;
    for (; isalpha((unsigned char)*text); text++)
        if (length < LONGEST)
            word[length++] = (char)tolower((unsigned char)*text);
    word[length] = '\0';
    return text;
}

static int commonest_first(const void *left, const void *right)
{
    const struct entry *a = left, *b = right;
    if (a->count != b->count)
        return a->count < b->count ? 1 : -1;
    return strcmp(a->word, b->word);
}

int main(int argc, char **argv)
{
    const char *text = argc > 1 ? argv[1]
                                : "The same source and the same flags give the same bytes, "
                                  "unless the clock or the path finds a way into the bytes.";
    struct entry table[SLOTS] = {0};
    char word[LONGEST + 1];
    unsigned total = 0;

    while (text = next_word(text, word), word[0]) {
        struct entry *slot = find(table, word);
        if (!slot) {
            fprintf(stderr, "more than %d different words\n", SLOTS);
            return EXIT_FAILURE;
        }
        memcpy(slot->word, word, strlen(word) + 1);
        slot->count++;
        total++;
    }
    qsort(table, SLOTS, sizeof table[0], commonest_first);
    assert(table[0].count <= total);
    for (size_t i = 0; i < SHOWN && table[i].count > 0; i++)
        printf("%-8s %2u %5.1f%%\n", table[i].word, table[i].count, 100.0 * table[i].count / total);
    return EXIT_SUCCESS;
}
