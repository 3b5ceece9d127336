"""The check that stands between a user's characteristic and FLINT, which aborts on a composite modulus."""

from flint import fmpz

from rdag_exact.errors import ArgumentError
from rdag_exact.errors.arguments import whole_number
from rdag_exact.errors.limits import CHARACTERISTIC_BITS


def checked_characteristic(characteristic: int) -> int:
    """Return the characteristic as an ``int`` if it is 0 or a prime, and refuse it otherwise."""
    value = whole_number("characteristic", characteristic)
    CHARACTERISTIC_BITS.check(value.bit_length())
    if value and not fmpz(value).is_prime():
        raise ArgumentError(f"characteristic must be 0 or a prime, not {value}")
    return value
