/*
 * A shop takes 2,000 orders. A few are slow, and the captions tell which.
 *
 *	gcc -O2 -fplugin=ctrace.so shop.c -o shop
 *	ctrace record ./shop
 *	ctrace slowest order
 */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
	PRODUCTS = 500,
	ORDERS = 2000,
	NAME_BYTES = 16
};

struct product {
	char name[NAME_BYTES];
	long cents;
};

static struct product catalogue[PRODUCTS];

static int by_price(const void *left, const void *right)
{
	const struct product *a = left;
	const struct product *b = right;

	return (a->cents > b->cents) - (a->cents < b->cents);
}

/** @ProfileGroup("catalogue") */
static void stock_shelves(void)
{
	for (int i = 0; i < PRODUCTS; i++) {
		snprintf(catalogue[i].name, NAME_BYTES, "item-%d", i);
		catalogue[i].cents = 100 + i * 7919 % 5000;
	}
	qsort(catalogue, PRODUCTS, sizeof *catalogue, by_price);
}

/** @ProfileGroup("catalogue") */
static long find_price(const char *name)
{
	for (int i = 0; i < PRODUCTS; i++)
		if (strcmp(catalogue[i].name, name) == 0)
			return catalogue[i].cents;
	return 0;
}

/** @ProfileGroup("billing") */
static long add_up(int first_item, int items)
{
	long cents = 0;

	for (int i = 0; i < items; i++) {
		char name[NAME_BYTES];

		snprintf(name, sizeof name, "item-%d", (first_item + i) % PRODUCTS);
		cents += find_price(name);
	}
	return cents;
}

/** @ProfileGroup("billing") */
static int write_receipt(const char *customer, long cents)
{
	char receipt[128];

	return snprintf(receipt, sizeof receipt, "%s owes %.2f", customer, (double)cents / 100);
}

/**
 * @ProfileAlias("order")
 * @ProfileCaption("#items items for #customer")
 */
static long take_order(const char *customer, int first_item, int items)
{
	long cents = add_up(first_item, items);

	return write_receipt(customer, cents) > 0 ? cents : 0;
}

int main(void)
{
	long cents = 0;

	stock_shelves();
	for (int i = 0; i < ORDERS; i++) {
		int is_wholesale = i % 700 == 123;

		cents += take_order(is_wholesale ? "a wholesaler" : "a shopper", i,
				    is_wholesale ? 800 + i / 10 : 1 + i % 5);
	}
	printf("took %d orders, for %ld cents\n", ORDERS, cents);
	return 0;
}
