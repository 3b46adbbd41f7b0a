// Templates, lambdas, thunks and a name with quotes in it call plain functions.
// Names are compared with the parameter list stripped, so overloads are summed.
#include "shared.h"

#include <cstdio>
#include <functional>

TRACED int mark(int n)
{
	return n;
}

TRACED int measure(int n)
{
	return mark(n) + 1;
}
TRACED int measure(double x)
{
	return mark(static_cast<int>(x)) + 2;
}
TRACED int measure(const char *text)
{
	return mark(text[0] == 'a') + 3;
}

template <typename... Items> TRACED int measure_all(Items... items)
{
	return (measure(items) + ... + 1);
}

TRACED int operator""_dozen(unsigned long long n)
{
	return mark(12 * n) + 1;
}

struct Named {
	virtual int id()
	{
		return 0;
	}
};

struct Sized {
	virtual int size() = 0;
};

struct Crate : Named, Sized {
	int size() override
	{
		return mark(5) + 1;
	}
};

TRACED int size_of(Sized &thing)
{
	return thing.size() + 1;
}

TRACED int main()
{
	Crate crate;
	auto generic = [](auto item) { return measure(item) + 1; };
	std::function<int(int)> boxed = generic;
	int total = measure_all(1, 2.0, "a") + measure_all(4);
	total += generic(1.0) + boxed(2);
	total += 2_dozen + size_of(crate);
	total += everywhere(1) + elsewhere(2);
	std::printf("total %d\n", total);
	return 0;
}
