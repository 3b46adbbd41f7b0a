int real_name(int n)
{
	return n + 1;
}
int other_name(int n) __attribute__((alias("real_name")));
