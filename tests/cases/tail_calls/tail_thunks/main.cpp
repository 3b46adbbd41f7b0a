#include <cstdio>

#define TRACED __attribute__((noipa))

struct Named {
	virtual int id()
	{
		return 0;
	}
};
struct Sized {
	virtual int size() = 0;
};
struct Box : Named, Sized {
	TRACED int size() override
	{
		return 4;
	}
};

extern "C" int other_name(int n);
extern "C" int forward(int (*target)(int), int n);
extern "C" int unprobed(int n);

TRACED int leaf(int n)
{
	return n;
}
TRACED int by_thunk(Sized *thing)
{
	return thing->size();
}
TRACED int by_alias(int n)
{
	return other_name(n);
}
TRACED int by_relay(int n)
{
	return forward(leaf, n);
}
TRACED int to_unprobed(int n)
{
	return unprobed(n);
}

TRACED int main()
{
	Box box;
	int total = 0;

	for (int n = 0; n < 3; n++) {
		total += by_thunk(&box) + by_alias(n) + by_relay(n) + to_unprobed(n);
		total += leaf(n) + forward(by_alias, n);
	}
	std::printf("total %d\n", total);
}
