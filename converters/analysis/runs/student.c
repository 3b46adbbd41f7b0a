#include "converters/analysis/runs/student.h"

#include <math.h>

enum {
	MOST_FREEDOM = 200, /* more would change a limit by about 1% */
	BISECTIONS = 60
};

/* A smaller chance would be lost in rounding, beside 1. */
#define LEAST_RISK 1e-13

/* The chance that |t| is below sqrt(freedom) * tan(angle), which is a finite series. */
static double chance_within(double angle, int freedom)
{
	double cosine = cos(angle);
	double term = freedom % 2 ? cosine : 1;
	double sum = 0;

	for (int power = freedom % 2; power <= freedom - 2; power += 2) {
		sum += term;
		term *= cosine * cosine * (power + 1) / (power + 2);
	}
	return freedom % 2 ? (angle + sin(angle) * sum) / M_PI_2 : sin(angle) * sum;
}

double student_limit(double risk, double freedom)
{
	/* The small term keeps a whole number whole, whatever rounding did to it. */
	int whole = (int)fmax(1, fmin(freedom + 1e-6, MOST_FREEDOM));
	double low = 0, high = M_PI_2;

	for (int i = 0; i < BISECTIONS; i++) {
		double middle = (low + high) / 2;

		if (1 - chance_within(middle, whole) > fmax(risk, LEAST_RISK))
			low = middle;
		else
			high = middle;
	}
	return sqrt(whole) * tan(high);
}
