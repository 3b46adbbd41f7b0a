int forward(int (*target)(int), int n)
{
	return target(n);
}
int unprobed(int n)
{
	return n;
}
