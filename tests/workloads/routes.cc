// Parses a road map from text and finds shortest routes, with the standard containers, virtual
// calls and exceptions.
//
//   g++ -O2 routes.cc -o routes
//   ./routes [TOWNS]
#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <map>
#include <memory>
#include <queue>
#include <stdexcept>
#include <string>
#include <unordered_map>
#include <vector>

namespace
{

struct Road {
	std::string to;
	long length;
};

using Map = std::unordered_map<std::string, std::vector<Road>>;

struct Vehicle {
	virtual ~Vehicle() = default;
	virtual long minutes(const Road &road) const = 0;
};

struct Car : Vehicle {
	long minutes(const Road &road) const override
	{
		return 2 + road.length / 2;
	}
};

struct Bicycle : Vehicle {
	long minutes(const Road &road) const override
	{
		return road.length * (road.length > 50 ? 5 : 3);
	}
};

std::vector<std::string> survey(long towns)
{
	std::vector<std::string> lines;
	long seed = 1;
	auto below = [&seed](long limit) {
		seed = seed * 16807 % 2147483647;
		return std::to_string(seed % limit);
	};

	for (long i = 0; i < towns * 6; i++) {
		lines.push_back("town" + std::to_string(i % towns) + " town" + below(towns));
		if (i % 97)
			lines.back() += " " + below(100);
	}
	return lines;
}

void add_road(Map &map, const std::string &line)
{
	size_t first = line.find(' ');
	size_t last = line.rfind(' ');

	if (first == last)
		throw std::invalid_argument("no length in " + line);
	map[line.substr(0, first)].push_back(
		{ line.substr(first + 1, last - first - 1), std::stol(line.substr(last)) });
}

std::vector<long> journeys(Map &map, const std::string &start, const Vehicle &vehicle)
{
	using Arrival = std::pair<long, std::string>;
	std::priority_queue<Arrival, std::vector<Arrival>, std::greater<>> ahead;
	std::map<std::string, long> reached;
	std::vector<long> times;

	for (ahead.emplace(0, start); !ahead.empty();) {
		auto [time, town] = ahead.top();

		ahead.pop();
		if (reached.emplace(town, time).second)
			for (const Road &road : map[town])
				ahead.emplace(time + vehicle.minutes(road), road.to);
	}
	times.reserve(reached.size());
	for (const auto &each : reached)
		times.push_back(each.second);
	std::sort(times.begin(), times.end());
	return times;
}

} // namespace

int main(int argc, char **argv)
{
	std::unique_ptr<Vehicle> vehicles[] = { std::make_unique<Car>(),
						std::make_unique<Bicycle>() };
	Map map;
	int rejected = 0;

	for (const std::string &line :
	     survey(argc > 1 ? std::strtol(argv[1], nullptr, 10) : 2000)) {
		try {
			add_road(map, line);
		} catch (const std::invalid_argument &) {
			rejected++;
		}
	}
	for (const auto &vehicle : vehicles) {
		std::vector<long> times = journeys(map, "town1", *vehicle);

		std::printf("median journey %ld minutes\n", times[times.size() / 2]);
	}
	std::printf("rejected %d\n", rejected);
}
