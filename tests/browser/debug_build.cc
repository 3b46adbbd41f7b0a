/* A C++ debug build in small: operators, hundreds of long names, and one call among thousands. */
struct Cursor {
	void operator*()
	{
	}
	void operator()()
	{
	}
	void operator++()
	{
	}
};

template <class Left, class Right> struct PairOfThings {
};
template <class T> using Twice = PairOfThings<T, T>;
using Nested = Twice<Twice<Twice<Twice<Twice<Cursor>>>>>;

static void shared()
{
}

template <class Key, int Number> void visit()
{
	shared();
	if constexpr (Number % 25)
		visit<Key, Number - 1>();
}

template <int Number> void visit_all()
{
	visit<Nested, Number + 24>();
	if constexpr (Number > 0)
		visit_all<Number - 25>();
}

template <class Key> void step(Cursor cursor, int i)
{
	++cursor;
	if (i % 4 == 0)
		cursor();
	if (i % 10 == 0)
		*cursor;
}

static void needle()
{
}

int main()
{
	visit_all<225>();
	for (int i = 0; i < 5000; i++)
		step<Nested>(Cursor(), i);
	needle();
}
