/*
 * For a program that is compiled with -Dfmod=more_fmod: makes FMOD_PERCENT calls of fmod() for
 * each hundred that the program asks for.
 */
#undef fmod
#include <math.h>
#include <stdint.h>

/* Volatile, so that builds differ in this number alone. */
static volatile uint32_t fmod_percent = FMOD_PERCENT;
static volatile double sink;

double more_fmod(double x, double y);

double more_fmod(double x, double y)
{
    static uint32_t state;
    double other = x;

    state = state * 1664525 + 1013904223;
    /* With the same operands, the processor would learn the branches of a repeated call. */
    for (uint32_t calls = (fmod_percent + (state >> 8) % 100) / 100; calls > 1; calls--)
        sink = fmod(other *= 0.97, y);
    return fmod(x, y);
}
