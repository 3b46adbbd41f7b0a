void *real_name(void *counter)
{
	++*(int *)counter;
	return counter;
}
void *other_name(void *counter) __attribute__((alias("real_name")));
