"""gcov's count of each function's calls."""
import json


def gcov_calls(case, folder):
    """Calls by name, from the .gcda files that a --coverage build has left in `folder`."""
    calls = {}
    for data in sorted(folder.glob("*.gcda")):
        listing = json.loads(case.execute("gcov", "--json-format", "--stdout", data).stdout)
        for source in listing["files"]:
            for function in source["functions"]:
                name = function["demangled_name"]
                calls[name] = calls.get(name, 0) + function["execution_count"]
    return calls
