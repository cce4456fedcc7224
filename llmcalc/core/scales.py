"""Words for numbers, in lower case. Each scale maps to the power of ten that it stands for."""

SCALES = {
    "hundred": 2, "thousand": 3, "lakh": 5, "million": 6, "crore": 7, "billion": 9,
    "trillion": 12, "quadrillion": 15, "quintillion": 18, "sextillion": 21,
}  # fmt: skip
INFORMAL_SCALES = {"grand": 3, "lac": 5, "bln": 9, "trn": 12}
# Most of these are also units, so each reader decides where, and in which letter case, they count.
SCALE_LETTERS = {"k": 3, "l": 5, "m": 6, "mm": 6, "mn": 6, "b": 9, "bn": 9, "t": 12, "tn": 12}

_FOREIGN = {
    3: "tausend,tsd,mille,mil,mila,duizend,千",
    4: "万,萬",
    6: "mio,millionen,millón,millones,milhão,milhões,milione,milioni,miljoen,mln,百万",
    7: "千万",
    8: "亿,億",
    9: "mrd,milliarde,milliarden,milliard,mil millones,bilhão,bilhões,miliardo,miliardi,miljard",
    12: "billionen,billón,billones,trilhão,trilhões,兆,万亿",
}
FOREIGN_SCALES = {name: power for power, names in _FOREIGN.items() for name in names.split(",")}

_BELOW_TWENTY = (
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen "
    "fifteen sixteen seventeen eighteen nineteen"
)
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
# Unlike the scales, these map to their values.
SMALL_NUMBERS = {word: n for n, word in enumerate(_BELOW_TWENTY.split())}
SMALL_NUMBERS |= {word: 10 * n for n, word in enumerate(_TENS.split(), 2)}
