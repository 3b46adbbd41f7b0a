# Like many, it takes no flags from the environment.
CFLAGS = -O2

app: app.o primes.o
app.o primes.o: primes.h

clean:
	$(RM) app *.o
