/* Nested functions reach their parent's variables through the static chain and
   leave by a non-local goto. Names are compared without GCC's ".N" suffix. */
#include <stdio.h>

#define TRACED __attribute__((noipa))

TRACED int report(int sum)
{
	return sum;
}

TRACED int sum_until(int limit)
{
	__label__ full;
	int sum = 0;

	TRACED void add_one(int n)
	{
		if (sum + n > limit)
			goto full;
		sum += n;
	}

	TRACED int add_range(int last)
	{
		for (int n = 1; n <= last; n++)
			add_one(n);
		return last;
	}

	add_range(5);
	return report(sum) + 100;
full:
	return report(sum) + 200;
}

TRACED int main(void)
{
	int complete = sum_until(50);
	int cut_short = sum_until(7);
	printf("complete %d cut short %d\n", complete, cut_short);
	return 0;
}
