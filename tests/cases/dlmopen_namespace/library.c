__attribute__((noipa)) int advance(void)
{
	return 2;
}

int run(void)
{
	return advance() + 1;
}
