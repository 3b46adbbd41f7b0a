// An exception is thrown, rethrown and caught; destructors make calls while the
// stack unwinds. Names are compared with the parameter list stripped.
#include <cstdio>

#define TRACED __attribute__((noipa))

static int released, logged;

TRACED void release()
{
	released++;
}
TRACED void log_failure()
{
	logged++;
}

struct Lease {
	TRACED ~Lease()
	{
		release();
		asm volatile("");
	}
};

TRACED int fetch(int key)
{
	if (key % 2)
		throw key;
	return key;
}

TRACED int lookup(int key)
{
	Lease lease;
	return fetch(key) + 1;
}

TRACED int query(int key)
{
	Lease lease;
	try {
		return lookup(key) + 1;
	} catch (int) {
		log_failure();
		throw;
	}
}

TRACED int main()
{
	int total = 0;
	for (int key = 0; key < 8; key++) {
		try {
			total += query(key);
		} catch (int) {
			log_failure();
		}
	}
	std::printf("total %d released %d logged %d\n", total, released, logged);
	return 0;
}
