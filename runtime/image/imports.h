/* Stands in for the C library and the loader, which the image is not linked with. */
#ifndef CTRACE_IMAGE_IMPORTS_H
#define CTRACE_IMAGE_IMPORTS_H

#include "runtime/session/attach_order.h"

extern struct libc_imports imports __attribute__((visibility("hidden")));

#endif
