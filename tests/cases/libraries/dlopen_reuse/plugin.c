/* Built twice, with a different PREFIX and WEIGHT each time. */
#define TRACED __attribute__((noipa))
#define PASTE(prefix, name) prefix##_##name
#define EXPAND(prefix, name) PASTE(prefix, name)
#define OWN(name) EXPAND(PREFIX, name)

static int weight;

TRACED __attribute__((constructor)) static void OWN(load)(void)
{
	weight = WEIGHT;
}
TRACED __attribute__((destructor)) static void OWN(unload)(void)
{
	weight = 0;
}
TRACED static int OWN(step)(void)
{
	return weight;
}

TRACED int OWN(run)(int rounds)
{
	int sum = 0;
	while (rounds--)
		sum += OWN(step)();
	return sum;
}
