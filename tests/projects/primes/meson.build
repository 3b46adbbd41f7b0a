project('primes', 'c')

primes = shared_library('primes', 'primes.c', gnu_symbol_visibility: 'hidden')
test('app', executable('app', 'app.c', link_with: primes))
