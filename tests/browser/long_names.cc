/* Weighed by calls, each function's frame has room for another form of its name. */
namespace storage::detail
{

template <class Key> struct Table {
	template <class Hint> static void find(Hint)
	{
	}
	static void insert()
	{
	}
	static void reorganise()
	{
	}
};

void wide(int)
{
}

void operator<<(Table<int>, int)
{
}

} // namespace storage::detail

int main()
{
	using Rows = storage::detail::Table<int>;

	for (int i = 0; i < 5; i++) {
		Rows::insert();
		Rows::reorganise();
	}
	for (int i = 0; i < 10; i++) {
		Rows::find(i);
		Rows() << i;
	}
	for (int i = 0; i < 69; i++)
		storage::detail::wide(i);
}
