// An inline function that is emitted in both object files.
#pragma once

#define TRACED __attribute__((noipa))

TRACED inline int everywhere(int n)
{
	return 10 * n;
}

int elsewhere(int n);
