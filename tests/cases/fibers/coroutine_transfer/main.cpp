#include <coroutine>
#include <cstdio>

#define TRACED __attribute__((noipa))

struct Player {
	struct promise_type {
		Player get_return_object()
		{
			return { std::coroutine_handle<promise_type>::from_promise(*this) };
		}
		std::suspend_always initial_suspend()
		{
			return {};
		}
		std::suspend_always final_suspend() noexcept
		{
			return {};
		}
		void return_void()
		{
		}
		void unhandled_exception()
		{
		}
	};

	std::coroutine_handle<> handle;
};

struct HandOver : std::suspend_always {
	Player *next;

	std::coroutine_handle<> await_suspend(std::coroutine_handle<>)
	{
		return next->handle;
	}
};

static Player players[2];
static int hits;

TRACED void hit()
{
	hits++;
}

Player play(int other)
{
	for (int round = 0; round < 500; round++) {
		hit();
		co_await HandOver{ {}, &players[other] };
	}
}

TRACED int main()
{
	players[0] = play(1);
	players[1] = play(0);
	players[0].handle.resume();
	for (Player &player : players)
		player.handle.destroy();
	std::printf("hits %d\n", hits);
}
