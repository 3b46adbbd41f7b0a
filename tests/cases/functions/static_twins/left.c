/* One of two files that each have a static function called helper. */
#define TRACED __attribute__((noipa))

TRACED int left_leaf(void)
{
	return 10;
}
TRACED static int helper(void)
{
	return left_leaf() + 1;
}

TRACED int left_run(void)
{
	int sum = 0;
	for (int i = 0; i < 2; i++)
		sum += helper();
	return sum;
}
