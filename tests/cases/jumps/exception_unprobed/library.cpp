int relay(int (*body)(int), int n)
{
	return body(n) * 2;
}

int shield(int (*body)(int), int (*fallback)(int), int n)
{
	try {
		return body(n);
	} catch (int) {
		return fallback(n);
	}
}

void fail_unprobed()
{
	throw 7;
}
