// A second user of the inline function; the linker keeps only one copy of it.
#include "shared.h"

TRACED int elsewhere(int n)
{
	return everywhere(n) + 1;
}
