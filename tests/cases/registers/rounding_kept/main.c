#include <fenv.h>
#include <stdio.h>

__attribute__((noipa)) long double third_of(long double whole)
{
	return whole / 3;
}

int main(void)
{
	int changed = 0;

	fesetround(FE_DOWNWARD);

	long double lower = third_of(1);

	fesetround(FE_UPWARD);
	for (int n = 0; n < 40000; n++)
		changed += third_of(1) <= lower || fegetround() != FE_UPWARD;
	printf("changed %d\n", changed);
	return 0;
}
