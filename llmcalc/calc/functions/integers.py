"""Divisors, primes, counting and number bases."""

import math
from collections import Counter
from fractions import Fraction
from functools import reduce

from llmcalc.calc import styles
from llmcalc.calc.constants import CONSTANTS
from llmcalc.calc.errors import CalcError
from llmcalc.calc.functions.lists import items_of
from llmcalc.calc.functions.powers import gamma
from llmcalc.calc.functions.registry import Function
from llmcalc.calc.limits import MAX_BITS
from llmcalc.calc.numbers import rationals, reals
from llmcalc.calc.numbers.reals import HALF, ONE, TWO, ZERO, real
from llmcalc.calc.values import Styled, Value, as_integer, as_number
from llmcalc.calc.work import check_time, note

# flint cannot be interrupted, so it only gets numbers that it finishes in a fraction of a second.
_FACTOR_BITS = 150
_PROOF_BITS = 400
_TEST_BITS = 7000


@Function(
    "gcd(n, …)",
    "The greatest common divisor",
    "gcd(12, 18)",
    aliases="hcf gcf",
    lists=True,
    common=True,
)
def gcd(*values: Value) -> Value:
    return Fraction(reduce(_gcd, map(as_integer, items_of(values)), 0))


@Function("lcm(n, …)", "The least common multiple", "lcm(4, 6)", lists=True, common=True)
def lcm(*values: Value) -> Value:
    total = 1
    for n in map(as_integer, items_of(values)):
        if total.bit_length() + n.bit_length() > MAX_BITS:
            raise CalcError("this multiple is too large")
        total *= rationals.quotient(abs(n), _gcd(total, n) or 1)
    return Fraction(total)


@Function("factorial(n)", "n!", "factorial(5)", aliases="fact")
def factorial(n: Value) -> Value:
    return gamma(reals.add(as_number(n), ONE))


@Function(
    "factorial2(n)", "The double factorial, n × (n - 2) × …", "factorial2(7)", aliases="factdouble"
)
def double_factorial(value: Value) -> Value:
    half, odd = divmod(_count(value), 2)
    even = reals.multiply(reals.power(TWO, Fraction(half)), as_number(factorial(Fraction(half))))
    return reals.divide(as_number(factorial(value)), even) if odd else even


@Function(
    "comb(n, k)",
    "The ways to choose k of n",
    "comb(10, 3)",
    aliases="ncr choose binomial combin combinations",
    common=True,
)
def combinations(total: Value, chosen: Value) -> Value:
    n, k = _count(total), _count(chosen)
    if k > n:
        return ZERO
    k = min(k, n - k)
    return reals.divide(
        as_number(permutations(total, Fraction(k))), as_number(factorial(Fraction(k)))
    )


@Function(
    "perm(n, k)",
    "The ways to arrange k of n",
    "perm(10, 3)",
    aliases="npr permut permutations",
    common=True,
)
def permutations(total: Value, chosen: Value) -> Value:
    n, k = _count(total), _count(chosen)
    if k > n or k * n.bit_length() < 10_000:
        return ZERO if k > n else Fraction(math.perm(n, k))
    if k * n.bit_length() > MAX_BITS:
        return reals.divide(real("gamma", Fraction(n + 1)), real("gamma", Fraction(n - k + 1)))
    from flint import fmpz

    return Fraction(int(fmpz(n - k + 1).rising(k)))


@Function("isprime(n)", "Whether n is prime", "isprime(2^61 - 1)", aliases="is_prime", common=True)
def is_prime(value: Value) -> Value:
    from flint import fmpz

    n = as_integer(value)
    if n < 2 or any(n % small == 0 and n > small for small in range(2, 100)):
        return False
    if n.bit_length() > _TEST_BITS:
        raise CalcError("this number is too large to test: the limit is about 2,000 digits")
    if n.bit_length() <= _PROOF_BITS:
        return bool(fmpz(n).is_prime())
    if probable := bool(fmpz(n).is_probable_prime()):
        note("a probable prime: it passes a strong test, but is too large to prove here")
    return probable


@Function(
    "factor(n)",
    "The prime factors",
    "factor(360)",
    aliases="factorize factorise factorint prime_factors primefactors",
    common=True,
)
def factor(value: Value) -> Value:
    n = as_integer(value)
    if abs(n) < 2:
        return Fraction(n)
    powers = _prime_powers(n) if n > 0 else [(-1, 1), *_prime_powers(-n)]
    return Styled(Fraction(n), "factors", [[Fraction(p), Fraction(e)] for p, e in powers])


@Function("divisors(n)", "Every positive divisor", "divisors(12)", aliases="factors", lists=True)
def divisors(value: Value) -> Value:
    n = abs(as_integer(value))
    powers = _prime_powers(n)
    if n == 0 or math.prod(power + 1 for _, power in powers) > 10_000:
        raise CalcError("this number has too many divisors to list")
    found = [1]
    for prime, power in powers:
        found = [divisor * prime**k for divisor in found for k in range(power + 1)]
    return [Fraction(divisor) for divisor in sorted(found)]


@Function("isqrt(n)", "The square root, rounded down", "isqrt(99)")
def integer_root(n: Value) -> Value:
    return reals.floor(reals.power(Fraction(_count(n)), HALF))


@Function("fibonacci(n)", "The nth Fibonacci number", "fibonacci(10)", aliases="fib")
def fibonacci(value: Value) -> Value:
    from flint import fmpz

    n = _count(value)
    if n > MAX_BITS:  # Binet's formula
        phi = CONSTANTS["phi"]
        large, small = (reals.power(x, Fraction(n)) for x in (phi, reals.subtract(ONE, phi)))
        return reals.divide(reals.subtract(large, small), reals.power(Fraction(5), HALF))
    return Fraction(int(fmpz.fib_ui(n)))  # type: ignore[arg-type]


@Function("hex(n)", "n in hexadecimal", "hex(255)")
def hexadecimal(n: Value) -> Value:
    return styles.styled("hex", n)


@Function("oct(n)", "n in octal", "oct(64)")
def octal(n: Value) -> Value:
    return styles.styled("octal", n)


@Function("bin(n)", "n in binary", "bin(10)")
def binary(n: Value) -> Value:
    return styles.styled("binary", n)


def _count(value: Value) -> int:
    if (n := as_integer(value)) < 0:
        raise CalcError("expected a whole number that is not negative")
    return n


def _gcd(a: int, b: int) -> int:
    check_time()
    if max(a.bit_length(), b.bit_length()) < 10_000:
        return math.gcd(a, b)
    from flint import fmpz

    return int(fmpz(a).gcd(fmpz(b)))


def _prime_powers(n: int) -> list[tuple[int, int]]:
    from flint import fmpz

    too_hard = CalcError("this number is too hard to factor: the limit is about 45 digits")
    if n.bit_length() > _TEST_BITS:
        raise too_hard
    rest, found = n, Counter[int]()
    for trial in range(2, 1 << 16 if n.bit_length() > _FACTOR_BITS else 0):
        while rest % trial == 0:
            rest //= trial
            found[trial] += 1
    if rest.bit_length() <= _FACTOR_BITS:
        found.update({int(prime): power for prime, power in fmpz(rest).factor()})
    elif is_prime(Fraction(rest)):
        found[rest] = 1
    else:
        raise too_hard
    return sorted(found.items())
