/*
 * Divides a recording's streams into shards. The division depends on the streams alone: each shard
 * has its own debts and pruning, and results must not vary with the number of cores.
 */
#ifndef CTRACE_CTF_DIVIDING_H
#define CTRACE_CTF_DIVIDING_H

#include "converters/readers/ctf/chains.h"

/* Reads all listed streams, in shards if the consumer allows that. */
void recording_read_streams(struct recording_reader *recording, struct consumer *consumer);

#endif
