cmake_minimum_required(VERSION 3.20)
project(primes C)

add_executable(app app.c primes.c)
