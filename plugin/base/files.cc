#include "plugin/base/files.h"

#include <dlfcn.h>

#include "common/format/source_path.h"

std::string file_read(const char *path)
{
	struct stat status;
	std::string bytes;

	/* GCC has already read a pipe to its end, and opening it again could block for ever. */
	if (stat(path, &status) != 0 || !S_ISREG(status.st_mode))
		return bytes;
	if (FILE *file = fopen(path, "rb")) {
		bytes.resize(status.st_size);
		bytes.resize(fread(&bytes[0], 1, bytes.size(), file));
		fclose(file);
	}
	return bytes;
}

std::string without_byte_order_mark(std::string text)
{
	static const char mark[] = "\xef\xbb\xbf";

	if (text.compare(0, strlen(mark), mark) == 0)
		text.erase(0, strlen(mark));
	return text;
}

std::string real_path(const char *path)
{
	char *real = lrealpath(path);
	std::string copy = real;

	free(real);
	return copy;
}

std::string path_beside_plugin(const char *file)
{
	Dl_info plugin;

	if (!dladdr(reinterpret_cast<void *>(path_beside_plugin), &plugin))
		return file;

	std::string path = real_path(plugin.dli_fname);

	return path.substr(0, path.rfind('/') + 1) + file;
}

std::string source_path_for_trace(const char *path)
{
	/* With the slash, so that a prefix map which ends in one applies too. */
	static const std::string folder = remap_debug_filename(concat(get_src_pwd(), "/", nullptr));
	std::string shown = remap_debug_filename(path);

	if (IS_ABSOLUTE_PATH(path) || folder.empty() || shown.empty())
		return shown;
	return folder.substr(0, folder.find_last_not_of('/') + 1) + SOURCE_PATH_JOINT + shown;
}
