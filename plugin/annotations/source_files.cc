#include "plugin/annotations/source_files.h"

#include <iconv.h>

#include "plugin/base/files.h"
#include "plugin/base/options.h"

#include <intl.h>

struct inclusion {
	const source_file *file;
	unsigned id;
};

static std::vector<const source_file *> tagged_files;
static std::vector<inclusion> inclusion_by_map;

static std::string to_utf8(std::string bytes, const char *charset)
{
	iconv_t converter = iconv_open("UTF-8", charset);

	/* GCC has reported a charset that it cannot convert. */
	if (reinterpret_cast<intptr_t>(converter) == -1)
		return bytes;

	std::string text(bytes.size() * 4, '\0');
	char *from = &bytes[0], *to = &text[0];
	size_t from_left = bytes.size(), to_left = text.size();

	iconv(converter, &from, &from_left, &to, &to_left);
	iconv_close(converter);
	text.resize(text.size() - to_left);
	return text;
}

int source_line_at(const source_file &file, size_t offset)
{
	return std::upper_bound(file.line_starts.begin(), file.line_starts.end(), offset) -
	       file.line_starts.begin();
}

static void index_lines(source_file *file)
{
	const std::string &text = file->text;
	source_lexer lexer = { text.data(), text.size(), 0, false, false };

	file->line_starts.push_back(0);
	for (size_t at = 0; at < text.size();) {
		size_t length = source_line_break(text.data(), text.size(), at);

		at += length ? length : 1;
		if (length)
			file->line_starts.push_back(at);
	}

	file->directives.push_back({ 1, 1, "" });
	for (source_token token; (token = source_next_token(&lexer)).kind != SOURCE_END;) {
		if (token.kind != SOURCE_LINE_DIRECTIVE)
			continue;

		source_lexer ahead = lexer;
		source_token number = source_next_token(&ahead);
		source_token name = source_next_token(&ahead);
		std::string path = file->directives.back().shown_path;

		if (name.kind == SOURCE_LITERAL && name.in_directive)
			path = text.substr(name.start + 1, name.end - name.start - 2);
		if (number.kind == SOURCE_NUMBER)
			file->directives.push_back(
				{ source_line_at(*file, token.start) + 1,
				  static_cast<int>(strtol(&text[number.start], nullptr, 10)),
				  path });
	}
}

static const source_file *load(const char *path, bool is_system_header)
{
	std::string text = file_read(path);

	if (const char *charset = compiler_option(OPT_finput_charset_))
		text = to_utf8(text, charset);
	if (!tag_may_be_in(text.data(), text.size()))
		return nullptr;
	text = without_byte_order_mark(std::move(text));

	auto *file =
		new source_file{ xstrdup(path), is_system_header, std::move(text), {}, {}, {} };
	comment_scanner scanner = {};

	scanner.lexer.text = file->text.data();
	scanner.lexer.size = file->text.size();
	for (tagged_comment comment; comment_scanner_next(&scanner, &comment);)
		file->comments.push_back(comment);
	index_lines(file);
	tagged_files.push_back(file);
	return file;
}

/* Follows the #includes in the line maps. #line can rename a map, so only LC_ENTER gives a path. */
static void load_all()
{
	std::map<std::string, const source_file *> by_path;
	std::vector<inclusion> open;

	for (unsigned i = 0; i < LINEMAPS_ORDINARY_USED(line_table); i++) {
		const line_map_ordinary *map = LINEMAPS_ORDINARY_MAP_AT(line_table, i);

		if (map->reason == LC_ENTER || open.empty()) {
			const char *path = LINEMAP_FILE(map);
			auto known = by_path.emplace(path, nullptr);

			if (known.second)
				known.first->second = load(path, LINEMAP_SYSP(map));
			open.push_back({ known.first->second, i });
		} else if (map->reason == LC_LEAVE && open.size() > 1) {
			open.pop_back();
		}
		inclusion_by_map.push_back(open.back());
	}
}

const std::vector<const source_file *> &source_files_with_tags()
{
	if (inclusion_by_map.empty())
		load_all();
	return tagged_files;
}

/* Undoes #line. Returns 0 if no line of the file has the location `shown`. */
static int line_on_disk(const source_file &file, const expanded_location &shown)
{
	int end = file.line_starts.size() + 1;

	for (auto from = file.directives.rbegin(); from != file.directives.rend();
	     end = from++->line) {
		long line = static_cast<long>(shown.line) - from->shown_line + from->line;
		const char *path = from->shown_path.empty() ? file.path : from->shown_path.c_str();

		if (line >= from->line && line < end && strcmp(path, shown.file) == 0)
			return line;
	}
	/* The directive may lie in a branch that was not compiled. */
	return strcmp(file.path, shown.file) == 0 &&
			       shown.line <= static_cast<int>(file.line_starts.size())
		       ? shown.line
		       : 0;
}

source_position source_position_of(location_t location)
{
	const line_map_ordinary *map = nullptr;

	location = linemap_resolve_location(line_table, location, LRK_MACRO_EXPANSION_POINT, &map);
	if (source_files_with_tags().empty() || !map)
		return {};

	size_t index = map - LINEMAPS_ORDINARY_MAP_AT(line_table, 0);

	if (index >= inclusion_by_map.size() || !inclusion_by_map[index].file)
		return {};

	const inclusion &in = inclusion_by_map[index];
	expanded_location shown = linemap_expand_location(line_table, map, location);
	int line = line_on_disk(*in.file, shown);

	return { line ? in.file : nullptr, in.id, line, shown.column };
}

std::string quoted(const std::string &text)
{
	return open_quote + text + close_quote;
}

location_t source_location_at(const char *path, int line, int column, bool is_system_header)
{
	bool lists_includes = line_table->trace_includes;

	source_files_with_tags(); /* load them before the new map can look like an #include */
	line_table->trace_includes = false;
	linemap_add(line_table, line_table->depth ? LC_RENAME_VERBATIM : LC_ENTER, is_system_header,
		    path, line);
	line_table->trace_includes = lists_includes;
	linemap_line_start(line_table, line, column + 1);
	return linemap_position_for_column(line_table, column);
}

location_t source_location_at(const source_file &file, size_t offset)
{
	int line = source_line_at(file, offset);

	return source_location_at(file.path, line, offset - file.line_starts[line - 1] + 1,
				  file.is_system_header);
}
