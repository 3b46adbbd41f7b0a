/*
 * Sizes a chip for a ten-band equaliser. The program filters one second of stereo sound in blocks
 * of 5 ms. From the project's root:
 *
 *	gcc -O2 -fno-tree-vectorize -fplugin=build/ctrace.so -fplugin-arg-ctrace-instructions \
 *		examples/audio_filter.c -o audio_filter
 *	build/ctrace record ./audio_filter
 *	build/ctrace stat --inside filter_block --core cortex-m4 --budget 1s
 *
 * Vectors are off, since the Cortex-M4 has none. With --budget 5ms, the line for the heaviest call
 * gives the rate at which no block is late.
 */
#include <stdint.h>
#include <stdio.h>

enum {
	FRAMES_PER_SECOND = 48000,
	BLOCK_FRAMES = 240,
	CHANNELS = 2,
	BANDS = 10,
	FRACTION_BITS = 14,
	ONE = 1 << FRACTION_BITS,
};

/* A biquad section in fixed point: its coefficients, and its last two inputs and outputs. */
struct band {
	int32_t b0, b1, b2, a1, a2;
	int32_t x1, x2, y1, y2;
};

static struct band bands[CHANNELS][BANDS];
static int32_t block[CHANNELS][BLOCK_FRAMES];

static void filter_band(struct band *band, int32_t *samples)
{
	for (int i = 0; i < BLOCK_FRAMES; i++) {
		int64_t sum = (int64_t)band->b0 * samples[i] + (int64_t)band->b1 * band->x1 +
			      (int64_t)band->b2 * band->x2 - (int64_t)band->a1 * band->y1 -
			      (int64_t)band->a2 * band->y2;

		band->x2 = band->x1;
		band->x1 = samples[i];
		band->y2 = band->y1;
		band->y1 = samples[i] = (int32_t)(sum >> FRACTION_BITS);
	}
}

/** @ProfileGroup("audio") */
static void filter_block(void)
{
	for (int channel = 0; channel < CHANNELS; channel++)
		for (int band = 0; band < BANDS; band++)
			filter_band(&bands[channel][band], block[channel]);
}

/* Gentle peaks, spread over the spectrum. */
static void tune_bands(void)
{
	for (int channel = 0; channel < CHANNELS; channel++) {
		for (int band = 0; band < BANDS; band++) {
			int32_t centre = (2 * band - BANDS) * ONE / 7;

			bands[channel][band] = (struct band){ .b0 = ONE * 21 / 20,
							      .b1 = centre,
							      .b2 = ONE * 15 / 20,
							      .a1 = centre,
							      .a2 = ONE * 16 / 20 };
		}
	}
}

/* Noise stands in for the microphone, and is no part of the work to size. */
static void read_block(void)
{
	static uint32_t noise = 1;

	for (int channel = 0; channel < CHANNELS; channel++) {
		for (int i = 0; i < BLOCK_FRAMES; i++) {
			noise = noise * 1664525 + 1013904223;
			block[channel][i] = (int16_t)(noise >> 16) / 4;
		}
	}
}

int main(void)
{
	uint32_t checksum = 0;

	tune_bands();
	for (int frame = 0; frame < FRAMES_PER_SECOND; frame += BLOCK_FRAMES) {
		read_block();
		filter_block();
		checksum += block[0][0] + block[1][BLOCK_FRAMES - 1];
	}
	printf("filtered %d frames, checksum %u\n", FRAMES_PER_SECOND, checksum);
	return 0;
}
