"""The largest inputs that setwise takes. docs/inputs.md lists them for users."""

from setwise import _core
from setwise.base.errors import InputError

GENES = _core.MOST_GENES
SAMPLES = 1_000_000
#: Of a test of any change, which compares every pair.
CLASSES = 40
DENSE_VALUES = 1_000_000_000
SPREADSHEET_CELLS = 100_000_000
LINE_CHARACTERS = 50_000_000
TEXT_FILE_BYTES = 4_000_000_000
#: Of any text file but a matrix, a PubMed file or gene2pubmed.
TEXT_CHARACTERS = 500_000_000
TABLE_ROWS = 20_000_000
#: Real tables compress to a few hundredths of their size at best; only made-up ones do better.
EXPANSION = 500
EXPANSION_ALLOWANCE = 32_000_000


def check(origin: object, count: int, limit: int, what: str) -> None:
    if count > limit:
        raise InputError(f"{origin} has {count:,} {what} or more; the limit is {limit:,}.")


def check_matrix(origin: object, genes: int, samples: int) -> None:
    check(origin, genes, GENES, "rows")
    check(origin, samples, SAMPLES, "columns")
    check(origin, genes * samples, DENSE_VALUES, "values")


def check_expansion(origin: object, compressed: int, decompressed: int) -> None:
    if decompressed > EXPANSION_ALLOWANCE + EXPANSION * compressed:
        raise InputError(
            f"{origin} decompresses to over {EXPANSION} times its size, which is the limit."
            " If it is sound, decompress it first."
        )
