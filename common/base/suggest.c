#include "common/base/suggest.h"

#include <ctype.h>
#include <string.h>
#include <sys/param.h>

enum {
	COMPARED_BYTES = 63
};

static int differ(char a, char b)
{
	return tolower((unsigned char)a) != tolower((unsigned char)b);
}

/* Counts insertions, deletions, replacements and swaps of neighbours. */
static size_t edit_distance(const char *a, size_t a_length, const char *b, size_t b_length)
{
	unsigned char edits[COMPARED_BYTES + 1][COMPARED_BYTES + 1];

	for (size_t i = 0; i <= a_length; i++) {
		for (size_t j = 0; j <= b_length; j++) {
			if (!i || !j) {
				edits[i][j] = i + j;
				continue;
			}
			int fewest = MIN(edits[i - 1][j], edits[i][j - 1]) + 1;

			fewest = MIN(fewest, edits[i - 1][j - 1] + differ(a[i - 1], b[j - 1]));
			if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
				fewest = MIN(fewest, edits[i - 2][j - 2] + 1);
			edits[i][j] = fewest;
		}
	}
	return edits[a_length][b_length];
}

void suggestion_offer(struct suggestion *suggestion, const char *word)
{
	size_t typed_length = strnlen(suggestion->typed, COMPARED_BYTES);
	size_t word_length = strnlen(word, COMPARED_BYTES);
	size_t distance = edit_distance(suggestion->typed, typed_length, word, word_length);

	if (distance > (MAX(typed_length, word_length) + 1) / 3)
		return;
	if (!suggestion->best || distance < suggestion->distance) {
		suggestion->best = word;
		suggestion->distance = distance;
	}
}
