/* Two files each have a static function called helper, on the same line. They are
   different functions; the expected count under that name is their sum. */
#include <stdio.h>

#define TRACED __attribute__((noipa))

int left_run(void);
int right_run(void);

TRACED int main(void)
{
	int left = left_run();
	int right = right_run();
	printf("left %d right %d\n", left, right);
	return 0;
}
