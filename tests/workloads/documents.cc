// Parses, copies, sorts and dumps JSON documents, with a library that is all templates
// (Debian: nlohmann-json3-dev).
//
//   g++ -O2 documents.cc -o documents
//   ./documents [ROUNDS]
#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <nlohmann/json.hpp>
#include <random>
#include <string>

using nlohmann::json;

static json make_order(std::minstd_rand &random, int id)
{
    json lines = json::array();

    for (unsigned left = 1 + random() % 4; left; left--)
        lines.push_back({{"item", "item-" + std::to_string(random() % 1000)},
                         {"count", 1 + random() % 9},
                         {"price", random() % 50000 / 100.0}});
    return {{"id", id},
            {"customer", {{"name", "customer " + std::to_string(random() % 300)},
                          {"note", "asks for \"fragile\" on the box\n"}}},
            {"paid", random() % 3 != 0},
            {"lines", lines}};
}

static double value_of(const json &order)
{
    double value = 0;

    for (const json &line : order.at("lines"))
        value += line.at("count").get<int>() * line.at("price").get<double>();
    return value;
}

int main(int argc, char **argv)
{
    int rounds = argc > 1 ? std::atoi(argv[1]) : 100;
    std::minstd_rand random;
    json made = json::array();
    std::size_t bytes = 0;

    for (int id = 0; id < 500; id++)
        made.push_back(make_order(random, id));

    const std::string text = made.dump();

    for (int round = 0; round < rounds; round++) {
        const json orders = json::parse(text);
        json sorted = orders;

        std::sort(sorted.begin(), sorted.end(),
                  [](const json &a, const json &b) { return value_of(a) < value_of(b); });
        bytes += sorted.dump(round % 2 ? 2 : -1).size() + (sorted == orders);
    }
    std::printf("%zu bytes\n", bytes);
}
