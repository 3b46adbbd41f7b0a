/* Text that would break out of each format that we write. */
#ifndef CTRACE_HOSTILE_TEXT_H
#define CTRACE_HOSTILE_TEXT_H

#include "common/base/text.h"

#define HOSTILE_MARKUP "\"q\" 'a' \\ ;\n\t\r</script><img src=x onerror=alert(1)>]]>&amp; é語😀 "

#define HOSTILE_TEXT HOSTILE_MARKUP "\x1b[31m\xff"
#define HOSTILE_TEXT_IN_JSON HOSTILE_MARKUP "\x1b[31m" TEXT_REPLACEMENT_UTF8
#define HOSTILE_TEXT_IN_XML HOSTILE_MARKUP "␛[31m" TEXT_REPLACEMENT_UTF8

#endif
