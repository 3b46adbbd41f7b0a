#include <cstdio>

#define TRACED __attribute__((noipa))

int relay(int (*body)(int), int n);
int shield(int (*body)(int), int (*fallback)(int), int n);
void fail_unprobed();

TRACED int check(int n)
{
	if (n % 2)
		throw n;
	return n;
}
TRACED int attempt(int n)
{
	return check(n) + 1;
}
TRACED int substitute(int n)
{
	return -n;
}
TRACED int note(int n)
{
	return n;
}
TRACED int doomed(int n)
{
	fail_unprobed();
	return n;
}

TRACED int through(int (*body)(int), int n)
{
	try {
		return relay(body, n) + 1;
	} catch (int thrown) {
		return note(thrown);
	}
}

TRACED int into(int n)
{
	return note(shield(attempt, substitute, n)) + 1;
}

TRACED int main()
{
	int total = 0;

	for (int n = 0; n < 4; n++)
		total += through(attempt, n) + through(doomed, n) + into(n);
	std::printf("total %d\n", total);
}
