/* Student's t distribution. */
#ifndef CTRACE_STUDENT_H
#define CTRACE_STUDENT_H

/*
 * The size that t exceeds, in either direction, with the chance `risk`. The degrees of freedom are
 * rounded down to a whole number, of at least 1; they may be infinite.
 */
double student_limit(double risk, double freedom);

#endif
