/* One of two files that each have a static function called helper. */
#define TRACED __attribute__((noipa))

TRACED int right_leaf(void)
{
	return 20;
}
TRACED static int helper(void)
{
	return right_leaf() + 1;
}

TRACED int right_run(void)
{
	int sum = 0;
	for (int i = 0; i < 5; i++)
		sum += helper();
	return sum;
}
