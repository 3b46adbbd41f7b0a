#include <cstdio>

#define TRACED __attribute__((noipa))

extern "C" int visit(int n);
extern "C" TRACED void check(int n)
{
	if (n)
		throw n;
}

TRACED int main()
{
	int total = 0;

	for (int n = -1; n < 2; n++) {
		try {
			total += visit(n);
		} catch (int) {
			total += 100;
		}
	}
	std::printf("total %d\n", total);
}
