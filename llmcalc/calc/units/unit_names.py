"""The units that people write, and what each means in everyday use.

pint knows how big units are, but its names suit a laboratory: to it "mins" are thousandths of an
inch, "Mb" is a megabarn and "3 bags" weigh 282 pounds. So only the spellings below are units.
Recognising one does not load pint.
"""

from fractions import Fraction
from functools import cache

from llmcalc.calc.values import Unit
from llmcalc.core.currencies import CODES, CODES_BY_SIGN, COMMON_CODES, CURRENCY_SIGNS

# symbol = pint's definition = other spellings. Words may also be plural, and in any letter case.
_TABLE = """
m = meter = meter, metre
in = inch = inch, inches
ft = foot = foot, feet
yd = yard = yard, yds
mi = mile = mile
nmi = nautical_mile = nautical mile
100km = 100 * kilometer
100mi = 100 * mile
furlong = 660 * foot
fathom = 6 * foot
thou = thou
Å = angstrom = angstrom
au = astronomical_unit = AU, astronomical unit
ly = light_year = lightyear, light year
parsec = 648000 * astronomical_unit = pc
acre = 43560 * foot ** 2
hectare = hectare = ha
L = liter = l, liter, litre
cc = cubic_centimeter
gal = gallon = gallon, us gallon, us gal
qt = quart = quart, us quart
pint = pint = pt, us pint
cup = cup = us cup
fl oz = fluid_ounce = floz, fluid ounce, us fl oz
tbsp = tablespoon = tablespoon
tsp = teaspoon = teaspoon
bushel = bushel
bbl = oil_barrel = oil barrel
imperial gal = imperial_gallon = imperial gallon, uk gallon, uk gal, imp gal
imperial qt = imperial_quart = imperial quart, uk quart
imperial pint = imperial_pint = uk pint
imperial fl oz = imperial_fluid_ounce = imperial fluid ounce, uk fl oz
g = gram = gram, gramme
tonne = metric_ton = t, metric ton, metric tonne
short ton = short_ton = us ton
long ton = long_ton = uk ton, imperial ton
lb = pound = lbs, pound
oz = ounce = ounce
stone = stone = st
troy oz = troy_ounce = ozt, troy ounce
carat = carat
grain = grain
slug = slug
s = second = sec, second
min = minute = minute
h = hour = hr, hrs, hour
day = day = d
week = week = wk, wks
fortnight = fortnight
month = month = mo
year = year = yr, yrs
decade = 10 * year
century = century = centuries
millennium = millennium = millennia
K = kelvin = kelvin, °K, degK, degree kelvin, degrees kelvin
°C = kelvin = C, degC, celsius, centigrade
°F = rankine = F, degF, fahrenheit
°R = rankine = degR, rankine
Δ°C = kelvin = delta_degC
Δ°F = rankine = delta_degF
rad = radian = radian
° = radian / 180 = deg, degree
arcmin = radian / 10800 = arcminute
arcsec = radian / 648000 = arcsecond
gradian = radian / 200 = grad, gon
rev = 2 * radian = revolution, turn
knot = knot = kn, kt
Hz = hertz = hertz, hz
N = newton = newton
lbf = force_pound = pound force
kgf = force_kilogram
dyne = dyne = dyn
J = joule = joule
cal = calorie = calorie
Btu = Btu
therm = therm
erg = erg
eV = electron_volt = electronvolt, electron volt
W = watt = watt
hp = horsepower = horsepower, HP
Pa = pascal = pascal
bar = bar
atm = atmosphere = atmosphere
psi = psi
torr = torr
mmHg = mmHg
inHg = inHg
A = ampere = amp, ampere
V = volt = volt
Ω = ohm = ohm, Ω
coulomb = coulomb
farad = farad
henry = henry = henries
siemens = siemens
tesla = tesla
weber = weber = Wb
mol = mole = mole
cd = candela = candela
lm = lumen = lumen
lx = lux = lux
Sv = sievert = sievert
Gy = gray
Bq = becquerel = becquerel
bit = bit
B = byte = byte
px = pixel = pixel
"""
_PREFIXES = {
    "f": "femto", "p": "pico", "n": "nano", "µ": "micro", "m": "milli", "c": "centi", "d": "deci",
    "h": "hecto", "k": "kilo", "M": "mega", "G": "giga", "T": "tera", "P": "peta", "E": "exa",
    "Z": "zetta", "Y": "yotta", "Ki": "kibi", "Mi": "mebi", "Gi": "gibi", "Ti": "tebi",
    "Pi": "pebi", "Ei": "exbi", "Zi": "zebi", "Yi": "yobi",
}  # fmt: skip
_DATA = "k M G T P E Z Y Ki Mi Gi Ti Pi Ei Zi Yi"
_PREFIXED = {
    "m": "f p n µ m c d k", "g": "p n µ m k", "s": "f p n µ m", "L": "n µ m c d h k",
    "Hz": "m k M G T", "N": "m k M", "J": "µ m k M G T P", "cal": "k", "eV": "m k M G T",
    "W": "n µ m k M G T", "Pa": "m h k M G", "bar": "m", "A": "n µ m k", "V": "µ m k M",
    "Ω": "m k M", "coulomb": "n µ m", "farad": "p n µ m", "henry": "n µ m", "tesla": "µ m",
    "mol": "n µ m k", "Sv": "µ m", "rad": "m", "parsec": "k M", "B": _DATA, "bit": _DATA,
}  # fmt: skip
_AFTER_PREFIX = {"coulomb": "C", "farad": "F", "henry": "H", "tesla": "T", "parsec": "pc"}

# Other names for the units above, and for products of them.
_ALIASES = {
    "kilo": "kg", "kgs": "kg", "Kg": "kg", "KG": "kg", "kms": "km", "Km": "km", "KM": "km",
    "CM": "cm", "mcg": "µg", "micron": "µm", "msec": "ms", "Cal": "kcal", "kw": "kW", "KW": "kW",
    "khz": "kHz", "mhz": "MHz", "ghz": "GHz", "kj": "kJ", "kpa": "kPa", "kohm": "kΩ",
    "KB": "kB", "mb": "MB", "gb": "GB", "tb": "TB", "Kb": "kbit", "Mb": "Mbit", "Gb": "Gbit",
    "Tb": "Tbit", "Kib": "Kibit", "Mib": "Mibit", "Gib": "Gibit", "Tib": "Tibit",
    "mph": "mi h-1", "kph": "km h-1", "kmh": "km h-1", "kmph": "km h-1", "mpg": "mi gal-1",
    "rpm": "rev min-1", "Nm": "N m", "sqft": "ft2", "sqm": "m2", "sqkm": "km2", "sqmi": "mi2",
    "Wh": "W h", "kWh": "kW h", "MWh": "MW h", "GWh": "GW h", "TWh": "TW h", "mWh": "mW h",
    "wh": "W h", "Ah": "A h", "mAh": "mA h", "bps": "bit s-1", "kbps": "kbit s-1",
    "Mbps": "Mbit s-1", "Gbps": "Gbit s-1", "Tbps": "Tbit s-1", "kBps": "kB s-1",
    "KBps": "kB s-1", "MBps": "MB s-1", "GBps": "GB s-1", "Bps": "B s-1", "mbps": "Mbit s-1",
    "gbps": "Gbit s-1", "Kbps": "kbit s-1", "mbit": "Mbit", "gbit": "Gbit", "kwh": "kW h",
    "foot pound": "ft lbf", "foot pounds": "ft lbf", "ft lb": "ft lbf", "ft lbs": "ft lbf",
    "dollar": "$", "USD": "$", "cent": "¢", "euro": "€", "EUR": "€", "GBP": "£", "yen": "¥",
    "JPY": "¥", "rupee": "₹", "INR": "₹", "Calorie": "kcal", "Calories": "kcal",
    "penny": "pence", "pennies": "pence", "GBX": "pence", "GBp": "pence", "ZAC": "ZAc",
    "ILA": "agorot", "paisa": "paise",
}  # fmt: skip
# A variable takes precedence over one of these. ALL, CUP, IRR and TOP have other meanings.
RARE_CODES = {*CODES} - {*COMMON_CODES, "ALL", "CUP", "IRR", "TOP"}
_ALIASES |= {
    codes[0]: sign
    for sign, codes in CODES_BY_SIGN.items()
    if len(codes) == 1 and codes[0] in RARE_CODES
}
# The first that fits is used, so that W·h/mi is Wh/mi and not W/mph.
SHORT_FORMS = ("Wh", "mWh", "kWh", "MWh", "GWh", "TWh", "Ah", "mAh", "mph", "mpg", "rpm")
# Each is a hundredth of its currency. Shares are quoted in them.
HUNDREDTHS = {"¢": "$", "pence": "£", "ZAc": "ZAR", "agorot": "₪", "paise": "₹"}

# A code with an alias, such as USD, is a spelling of its sign and not a unit of its own.
CURRENCIES = {*CURRENCY_SIGNS, *HUNDREDTHS, *COMMON_CODES, *RARE_CODES} - _ALIASES.keys()
SECONDS_IN = {"week": 604_800, "day": 86_400, "h": 3600, "min": 60, "s": 1}
CLOCK_UNITS = ("h", "min", "s")
WORKING_DAY = "working day"  # it has no fixed length, so it converts to no other unit
MONTHS_IN = {"month": 1, "year": 12, "decade": 120, "century": 1200, "millennium": 12_000}

# pint holds pi to 50 digits only, so these are defined without it: the power of pi that each lacks.
POWERS_OF_PI = dict.fromkeys(["°", "arcmin", "arcsec", "gradian", "rev"], 1)
POWERS_OF_PI |= dict.fromkeys(["parsec", "kpc", "Mpc"], -1)

AMBIGUOUS = {
    "ton": "write tonne (1000 kg), short ton (2000 lb) or long ton (2240 lb)",
    "barrel": "write bbl for an oil barrel (42 gal), or give the size in gal or L",
    "kb": "write kB for kilobytes or kbit for kilobits",
    "ML": "write mL for millilitres, or million L",
    "mil": "write million, thou (0.001 in) or mL",
}
NOTES = {
    **dict.fromkeys(["gal", "qt", "pint", "cup", "fl oz", "tbsp", "tsp", "bushel"], "US volumes"),
    **dict.fromkeys(["kB", "MB", "GB", "TB"], "kB, MB, GB and TB are powers of 1000"),
    **dict.fromkeys(["month", "year", "decade", "century"], "a year is taken as 365.25 days"),
    "cal": "cal is the small calorie; a food calorie is 1 kcal",
    "hp": "hp is mechanical horsepower",
}
PLURALS = {
    name: f"{name}s"
    for name in ("day", "week", "month", "year", "decade", "cup", "pint", "acre", WORKING_DAY)
}


def find(spelling: str) -> Unit | None:
    """The unit with this spelling. An ambiguous one is found too, and refused when it is used."""
    known = spellings()
    if spelling in known:
        return known[spelling]
    word = spelling.lower().replace("_", " ")
    if word in ("mbps", "gbps", "kbps"):  # here a capital B would have meant bytes
        return None
    singular = word.removesuffix("s")
    if len(word) >= 3 and word in known:
        return known[word]
    return known.get(singular) if len(singular) >= 3 else None


@cache
def definitions() -> dict[str, str]:
    """Each symbol's size, as an expression for pint."""
    sizes = {symbol: size for symbol, size, _ in _rows()}
    for symbol, prefixes in _PREFIXED.items():
        for prefix in prefixes.split():
            size = f"{_PREFIXES[prefix]}meter / meter * {sizes[symbol]}"
            sizes[prefix + _AFTER_PREFIX.get(symbol, symbol)] = size
    return sizes


@cache
def spellings() -> dict[str, Unit]:
    symbols = {symbol: symbol for symbol in (*definitions(), *CURRENCIES, *AMBIGUOUS)}
    symbols |= {"tons": "ton", "btu": "Btu", "mmhg": "mmHg", "inhg": "inHg"}
    working_days = (WORKING_DAY, "business day", "work day", "workday", "weekday")
    symbols |= dict.fromkeys(working_days, WORKING_DAY)
    for symbol, _, names in _rows():
        symbols |= dict.fromkeys(names, symbol)
        for prefix in _PREFIXED.get(symbol, "").split():
            prefixed = prefix + _AFTER_PREFIX.get(symbol, symbol)
            words = [name for name in (symbol, *names) if len(name) >= 3]
            symbols |= {_PREFIXES[prefix] + word: prefixed for word in words}
            if symbol == "L" and prefix.islower():
                symbols[f"{prefix}l"] = prefixed
    for name, symbol in list(symbols.items()):
        if name.startswith("µ"):
            symbols["u" + name[1:]] = symbols["μ" + name[1:]] = symbol
    for degrees in ("°", "deg", "degree", "degrees"):
        for scale in ("c", "celsius", "centigrade", "f", "fahrenheit"):
            symbols[f"{degrees} {scale}"] = symbols[f"°{scale}"] = f"°{scale[0].upper()}"
    units: dict[str, Unit] = {name: ((symbol, Fraction(1)),) for name, symbol in symbols.items()}
    return units | {name: _product(text) for name, text in _ALIASES.items()}


def _rows() -> list[tuple[str, str, list[str]]]:
    rows = (line.split(" = ") for line in _TABLE.strip().splitlines())
    return [(symbol, size, rest[0].split(", ") if rest else []) for symbol, size, *rest in rows]


def _product(text: str) -> Unit:
    parts = [(part.rstrip("-12"), part) for part in text.split()]
    return tuple((symbol, Fraction(part.removeprefix(symbol) or 1)) for symbol, part in parts)
