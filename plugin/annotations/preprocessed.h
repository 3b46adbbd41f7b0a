/* Keeps annotations from being lost unnoticed where preprocessing is a step of its own. */
#ifndef CTRACE_PREPROCESSED_H
#define CTRACE_PREPROCESSED_H

void preprocessed_register();

#endif
