/* The only traced code in the process. */
#define TRACED __attribute__((noipa))

TRACED static int keep(int n)
{
	return n % 2;
}

TRACED int filter_run(int count)
{
	int kept = 0;
	for (int i = 0; i < count; i++)
		kept += keep(i);
	return kept;
}
