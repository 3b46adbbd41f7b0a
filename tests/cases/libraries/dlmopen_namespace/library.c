__attribute__((noipa)) int count_up(void)
{
	return 2;
}

int run(void)
{
	return count_up() + 1;
}
