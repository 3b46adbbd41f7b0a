#include "plugin/probes/stubs.h"

void stubs_register()
{
}

void stubs_redirect(probe_site *)
{
}

void stubs_write()
{
}
