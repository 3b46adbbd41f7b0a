// A C++20 generator is resumed from two threads and destroyed while suspended.
// Names are compared with the parameter list stripped.
#include <coroutine>
#include <cstdio>
#include <exception>
#include <thread>

#define TRACED __attribute__((noipa))

struct Generator {
	struct promise_type {
		int value = 0;
		Generator get_return_object()
		{
			return { Handle::from_promise(*this) };
		}
		std::suspend_always initial_suspend()
		{
			return {};
		}
		std::suspend_always final_suspend() noexcept
		{
			return {};
		}
		std::suspend_always yield_value(int next)
		{
			value = next;
			return {};
		}
		void return_void()
		{
		}
		void unhandled_exception()
		{
			std::terminate();
		}
	};
	using Handle = std::coroutine_handle<promise_type>;
	Handle handle;
};

static int closed;

TRACED int cube(int n)
{
	return n * n * n;
}
TRACED void close_source()
{
	closed++;
}
TRACED int accept_value(int value)
{
	return value;
}

struct Source {
	~Source()
	{
		close_source();
	}
};

static Generator cubes()
{
	Source source;
	for (int n = 1;; n++)
		co_yield cube(n);
}

TRACED void take(Generator generator, int count, int *sum)
{
	while (count--) {
		generator.handle.resume();
		*sum += accept_value(generator.handle.promise().value);
	}
}

TRACED int main()
{
	int sum = 0;
	Generator generator = cubes();
	take(generator, 2, &sum);
	std::thread(take, generator, 2, &sum).join();
	take(generator, 1, &sum);
	generator.handle.destroy();
	std::printf("sum %d closed %d\n", sum, closed);
	return 0;
}
