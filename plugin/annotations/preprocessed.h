/* Keeps annotations from being lost silently when preprocessing is a separate step. */
#ifndef CTRACE_PREPROCESSED_H
#define CTRACE_PREPROCESSED_H

void preprocessed_register();

#endif
