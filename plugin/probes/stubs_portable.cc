#include "plugin/probes/stubs.h"

void stubs_register()
{
}

bool stubs_redirect(const probe_site &)
{
	return false;
}

void stubs_write()
{
}
