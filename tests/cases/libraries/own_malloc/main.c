/* The program brings its own traced allocator. Only calls from make_node are
   counted, because the C library allocates too. */
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

#define TRACED __attribute__((noipa))

struct node {
	struct node *next;
};

TRACED struct node *make_node(struct node *next)
{
	struct node *node = malloc(sizeof *node);
	node->next = next;
	return node;
}

TRACED void *build_list(void *length)
{
	struct node *head = NULL;
	for (int i = 0; i < 10000; i++)
		head = make_node(head);
	for (; head; head = head->next)
		++*(int *)length;
	return NULL;
}

TRACED int main(void)
{
	pthread_t thread;
	int length = 0;
	build_list(&length);
	if (pthread_create(&thread, NULL, build_list, &length))
		return 1;
	pthread_join(thread, NULL);
	printf("nodes %d\n", length);
	return 0;
}
