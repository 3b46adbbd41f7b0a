#include "plugin/probes/name_packing.h"

#include <md5.h>

using std::string_view;

/* A shorter name would gain too little. */
constexpr size_t MIN_PACKED_LENGTH = 128;
/* A repeat takes the room of two pieces' offsets. */
constexpr size_t MIN_REPEATED_PIECES = 3;
/* Keeps the time linear in a name's length. */
constexpr size_t MAX_PLACES_TRIED = 32;
constexpr size_t DIGEST_LENGTH = 10;

bool name_needs_packing(const std::string &name)
{
	return name.size() >= MIN_PACKED_LENGTH;
}

/* Seven bits a byte. The eighth keeps it from being zero. */
std::string name_digest(const std::string &name)
{
	alignas(uint32_t) char sum[16];
	std::string digest;

	md5_buffer(name.data(), name.size(), sum);
	for (size_t i = 0; i < DIGEST_LENGTH; i++)
		digest += char(sum[i] | 0x80);
	return digest;
}

static bool begins_with_template(const char *at)
{
	while (ISIDNUM(*at) || *at == ':')
		at++;
	return *at == '<';
}

/*
 * Any cuts give the right text. These lie at the edges of nested types, so that a type is cut into
 * the same pieces in every name and every file.
 */
static bool is_cut(const char *at)
{
	switch (at[-1]) {
	case '<':
	case '(':
		return begins_with_template(at);
	case '>':
		return at[-2] == ' ' && strncmp(at, " >", 2) != 0;
	default:
		/* In a symbol, N opens a qualified name, and E closes a list. */
		return (at[0] == 'N' && ISDIGIT(at[1])) ||
		       (at[-2] == 'E' && at[-1] == 'E' && at[0] != 'E');
	}
}

static std::vector<string_view> pieces_of(const std::string &text)
{
	std::vector<string_view> pieces;
	size_t start = 0;

	for (size_t end = 1; end <= text.size(); end++) {
		if (end == text.size() || (end > 1 && is_cut(&text[end]))) {
			pieces.emplace_back(&text[start], end - start);
			start = end;
		}
	}
	return pieces;
}

/* Finds repeats as LZ77 does, but of whole pieces. */
static void add_name(const std::string &name, std::vector<name_step> *steps)
{
	std::vector<string_view> pieces = pieces_of(name);
	std::map<string_view, std::vector<size_t>> places;
	auto start_of = [&](size_t index) -> size_t {
		return index < pieces.size() ? pieces[index].data() - name.data() : name.size();
	};

	for (size_t at = 0; at < pieces.size();) {
		size_t from = 0, count = 0;

		for (size_t place : places[pieces[at]]) {
			size_t equal = std::mismatch(pieces.begin() + place, pieces.begin() + at,
						     pieces.begin() + at, pieces.end())
					       .first -
				       pieces.begin() - place;

			if (equal > count)
				from = place, count = equal;
		}
		if (count >= MIN_REPEATED_PIECES) {
			steps->push_back(
				{ "", start_of(from), start_of(at + count) - start_of(at) });
		} else {
			steps->push_back({ std::string(pieces[at]), 0, 0 });
			count = 1;
		}
		for (; count; count--, at++)
			if (places[pieces[at]].size() < MAX_PLACES_TRIED)
				places[pieces[at]].push_back(at);
	}
}

std::vector<name_step> name_steps(const function_names &names)
{
	std::vector<name_step> steps;

	add_name(names.name, &steps);
	for (const std::string *text : { &names.bare_name, &names.symbol }) {
		size_t start = names.name.find(*text);

		if (start != std::string::npos && !text->empty()) {
			steps.push_back({ "", start, text->size() });
			continue;
		}
		for (string_view piece : pieces_of(*text))
			steps.push_back({ std::string(piece), 0, 0 });
	}
	return steps;
}
