"""Currency codes and signs. Each reader builds its own patterns from them."""

# The active ISO 4217 codes, without funds, metals and test codes, and the two latest to be retired.
_CODES = (
    "AED AFN ALL AMD AOA ARS AUD AWG AZN BAM BBD BDT BHD BIF BMD BND BOB BRL BSD BTN BWP BYN BZD "
    "CAD CDF CHF CLP CNY COP CRC CUP CVE CZK DJF DKK DOP DZD EGP ERN ETB EUR FJD FKP GBP GEL GHS "
    "GIP GMD GNF GTQ GYD HKD HNL HTG HUF IDR ILS INR IQD IRR ISK JMD JOD JPY KES KGS KHR KMF KPW "
    "KRW KWD KYD KZT LAK LBP LKR LRD LSL LYD MAD MDL MGA MKD MMK MNT MOP MRU MUR MVR MWK MXN MYR "
    "MZN NAD NGN NIO NOK NPR NZD OMR PAB PEN PGK PHP PKR PLN PYG QAR RON RSD RUB RWF SAR SBD SCR "
    "SDG SEK SGD SHP SLE SOS SRD SSP STN SVC SYP SZL THB TJS TMT TND TOP TRY TTD TWD TZS UAH UGX "
    "USD UYU UZS VED VES VND VUV WST XAF XCD XCG XOF XPF YER ZAR ZMW ZWG BGN HRK"
)
CODES = tuple(_CODES.split())
# Many codes are also words or names (ALL, TRY, TOP, CUP, PHP). Use CODES only where something else
# shows that money is meant. These common codes can be taken for money beside any number.
# In the calculator they are units, so adding one changes "100 AED" where AED is a variable.
COMMON_CODES = (
    "USD", "EUR", "GBP", "JPY", "INR", "CAD", "AUD", "NZD", "CHF", "CNY", "HKD", "SGD", "KRW",
    "SEK", "NOK", "DKK", "PLN", "CZK", "MXN", "BRL", "ZAR",
)  # fmt: skip

# Codes and abbreviations that are often something else beside a whole number: TOP 10, RM 101, R2.
ALSO_WORDS = (
    "ALL", "AMD", "BAM", "BOB", "COP", "CRC", "CUP", "GEL", "MAD", "MOP", "PEN", "PHP", "SOS",
    "STN", "TOP", "R", "RM", "TL", "DH", "Bs", "CFA", "din",
)  # fmt: skip
# Amounts in these are whole, so the point of 1.500 groups thousands.
WITHOUT_CENTS = ("IDR", "VND", "CLP", "COP", "PYG", "ISK")

# The codes that each sign can stand for, the most likely first.
CODES_BY_SIGN = {
    "$": (
        "USD", "CAD", "AUD", "NZD", "SGD", "HKD", "TWD", "MXN", "ARS", "BRL", "CLP", "COP", "CUP",
        "DOP", "UYU", "BBD", "BMD", "BND", "BSD", "BZD", "FJD", "GYD", "JMD", "KYD", "LRD", "NAD",
        "SBD", "SRD", "TTD", "XCD",
    ),
    "£": ("GBP", "EGP", "FKP", "GIP", "SHP", "SSP", "SYP"),
    "¥": ("JPY", "CNY"), "₩": ("KRW", "KPW"), "₨": ("PKR", "LKR", "NPR", "MUR", "SCR", "INR"),
    "€": ("EUR",), "₹": ("INR",), "₽": ("RUB",), "₺": ("TRY",), "₪": ("ILS",), "₫": ("VND",),
    "₱": ("PHP",), "₦": ("NGN",), "฿": ("THB",), "₴": ("UAH",), "₸": ("KZT",), "₼": ("AZN",),
    "₾": ("GEL",), "₡": ("CRC",), "₲": ("PYG",), "₵": ("GHS",), "₭": ("LAK",), "₮": ("MNT",),
    "៛": ("KHR",), "৳": ("BDT",), "֏": ("AMD",), "\u060b": ("AFN",),
    "\ufdfc": ("IRR", "SAR", "OMR", "QAR", "YER"),
}  # fmt: skip
CURRENCY_SIGNS = "".join(CODES_BY_SIGN)  # one character each, for character classes

# Signs that hold letters. Some are also words or units (Ft, R), so each reader picks its own.
CODES_BY_ABBREVIATION = {
    "US$": ("USD",), "C$": ("CAD", "NIO"), "CA$": ("CAD",), "A$": ("AUD",), "AU$": ("AUD",),
    "NZ$": ("NZD",), "S$": ("SGD",), "HK$": ("HKD",), "NT$": ("TWD",), "MX$": ("MXN",),
    "R$": ("BRL",), "kr": ("SEK", "NOK", "DKK", "ISK"), "zł": ("PLN",), "Kč": ("CZK",),
    "Ft": ("HUF",), "Fr.": ("CHF",), "lei": ("RON", "MDL"), "R": ("ZAR",), "Ksh": ("KES",),
    "Rs": ("INR", "PKR", "LKR", "NPR", "MUR", "SCR"), "RM": ("MYR",), "Rp": ("IDR",),
    "RMB": ("CNY",), "元": ("CNY", "TWD"), "円": ("JPY",), "원": ("KRW",), "CN¥": ("CNY",),
    "JP¥": ("JPY",), "Mex$": ("MXN",), "E£": ("EGP",), "GH₵": ("GHS",), "S/": ("PEN",),
    "TL": ("TRY",), "TSh": ("TZS",), "USh": ("UGX",), "Tk": ("BDT",), "Bs": ("BOB", "VES"),
    "CFA": ("XOF", "XAF"), "FCFA": ("XAF", "XOF"), "DH": ("MAD", "AED"), "NIS": ("ILS",),
    "đ": ("VND",), "руб": ("RUB",), "грн": ("UAH",), "лв": ("BGN",), "din": ("RSD",),
    "KSh": ("KES",), "Kr": ("SEK", "NOK", "DKK", "ISK"), "Lei": ("RON", "MDL"),
    "บาท": ("THB",), "\u062f.\u0625": ("AED",), "\u0631.\u0633": ("SAR",),
}  # fmt: skip

# In the singular and in lower case.
CODES_BY_NAME = {
    "dollar": CODES_BY_SIGN["$"], "pound": CODES_BY_SIGN["£"], "sterling": ("GBP",),
    "euro": ("EUR",), "yen": ("JPY",), "yuan": ("CNY",), "franc": ("CHF",),
    "rupee": CODES_BY_ABBREVIATION["Rs"],
}  # fmt: skip


def codes_of(symbol: str) -> tuple[str, ...]:
    """The codes that a sign, an abbreviation or a code can stand for, the most likely first."""
    plain = symbol.rstrip(".")
    return CODES_BY_SIGN.get(plain) or CODES_BY_ABBREVIATION.get(plain) or (plain.upper(),)
