#include <string.h>

int backwards(const char *a, const char *b)
{
	return strcmp(b, a);
}
