"""Calculations that a workbook must follow. Each input has a first value and a changed one."""

INPUTS = {
    "a": ("7", "-11"),
    "b": ("-2.5", "3.25"),
    "n": ("5", "9"),
    "k": ("2", "3"),
    "x": ("0.35", "0.8"),
    "tax": ("8%", "17.5%"),
    "apr": ("6.5%", "3%"),
    "price": ("$19.99", "$104.35"),
    "loan": ("$300000", "$125000"),
    "wage": ("$15/h", "$22.40/h"),
    "far": ("26.2 mi", "3.1 mi"),
    "took": ("95 min", "200 min"),
    "warm": ("37 °C", "-12 °C"),
    "angle": ("30°", "-110°"),
    "first": ("2023-01-31", "2024-02-29"),
    "last": ("2023-02-28", "2021-02-28"),
    "begin": ("2024-03-01 09:30", "2024-02-27 23:45"),
    "lunch": ("12:30pm", "11:15pm"),
    "fx": ("0.92 EUR/USD", "1.07 EUR/USD"),
    "v": ("[3, 9, 4, 12]", "[18, 2, 6, 6]"),
    "flows": ("[-1000, 400, 500, 600]", "[-1500, 300, 500, 900]"),
    "paid": (
        "[2024-01-01, 2024-07-01, 2025-02-10, 2026-01-01]",
        "[2023-05-05, 2024-07-04, 2024-12-25, 2027-03-01]",
    ),
}
FUNCTIONS = ["gross(net) = net * (1 + tax)", "twice(net) = gross(net) + gross(net + 1)"]

_LIVE = """
-a^2 | (-a)^2 | -2^2 | 2^-k | k^3^2 | (k^3)^2 | -(a^2*b) | a - (b - n) | a / (b * n) | a - -b | +a
a / b / n | 2a + 3 | (1/3)^k | 1/3 cup * n | a * 1e-20 | 2.5 million / a | 2pi * e * tau * phi
a mod 3 | a mod -3 | b mod n | mod(a, b) | (x + 0.1) mod 0.05 | a // 2 | b // 0.25 | took mod 1 h
price + 15% | price - 15% | a + 10% + 5% | 1 + tax | tax + 2% | 15% of price | 20% off price
tax off price | n% | price * (1 + tax) | b / a * 100% | x to % | a to hex | b to fraction | round(b)
round(b / 3, 2) | round(price * tax, 2) | round(a * 1234, -2) | round(2.675 * n / n, 2)
round(x / 3 to %, 1) | floor(x / 3 to %) | round(tax, 1) | round((1 + x / 70 - 1), 2)
round(12.345%, k) | roundup(b / 3, 1) | trunc(b / 3, 1) | floor(b) | ceil(b)
floor((x + 0.1 - x) * 10) | int(x * 10) | ceil(price, 0.05) | floor(b, 2) | mround(b, 0.2)
ceil(took, 0.25 h) | sigfig(b * 1234, k) | abs(b) | sign(b) | float(a) | int(a > 0) | sqrt(n)
cbrt(b) | root(n, k) | pow(b, k) | hypot(a, b) | exp(b) | ln(n) | log(n) | log(n, k) | log10(n)
log2(n) | gamma(b) | erf(b) | sqrt(far * far) | sin(b) | cos(angle) | tan(angle) | cot(b)
sec(angle) | csc(b) | asin(x) to deg | acos(x) | atan(b) | atan2(a, b) | degrees(b) | radians(a)
sinh(b) | cosh(b) | tanh(b) | asinh(b) | acosh(n) | atanh(x) | gcd(n * 6, 45) | lcm(v) | n! | x!
factorial(6) * a | factorial2(n) | comb(n, k) | comb(6, n) | perm(n, k) | sum(v) | sum(a, b, v)
product(v) | count(v, a) | min(v, a) | max(far, 10 km) | mean(v) | geomean(v) | median(v)
variance(v) | pvariance(v) | stdev(v) | pstdev(v) | percentile(v, 90%) | percentile(v, 90)
percentile(v, x) | percentile(v, n) | quantile([a, b, n], x) | normcdf(b) | normcdf(b, 1)
normcdf(b, a, n) | v * price | sum(v * flows) | sum(v > 5) | v[2] | v[-1] | v[k]
sum(i^2 * a for i in range(1, 4)) | sum(i / n for i in range(300)) | [i + a for i in v]
round(v / n, 1) | pmt(apr / 12, 360, loan) | pmt(apr / 12, 360, -loan, 5000, 1) | pmt(0, n, loan)
pv(apr, n, -100) | fv(apr, n, -price, -1000, 1) | nper(apr / 12, -2500, loan)
rate(360, -1900, loan) | npv(apr, flows) | npv(apr, a, b) | irr(flows) | irr(-loan, 200000, 150000)
xnpv(apr, flows, paid) | xirr(flows, paid) | effect(apr, 12) | nominal(apr, n)
ipmt(apr / 12, n, 360, loan) | ipmt(apr, k, 10, loan, 0, 1) | ppmt(apr / 12, n, 360, loan)
cumipmt(apr / 12, 360, loan, k, 12) | cumprinc(apr, 30, loan, 1, n, 1) | far to km | far + 500 m
far / took to km/h | wage * took | warm to F | warm - 20 °C | took to h | warm + 5 delta_degC
5 ft 3 in * n to cm | far > 10 km | price to EUR at 0.9 | price at fx | 100 EUR at fx
far at 50 km/h | price + 1 | 1:30 * wage | sum(1:30, 2:15) * n | date(2024, k, n) | date(first)
weekday(first) | weekday(first, 2) | weekday(last, 3) | year(first) | month(first) | day(last)
days_between(first, last) | months_between(first, last) | (last - first).days
years_between(first, last) | edate(first, a) | eomonth(first) | eomonth(first, a) | last - first
networkdays(first, last) | networkdays(2024-01-01, 2025-01-31, paid) | workday(first, a)
first < last | workday(2024-06-28, n, [2024-07-01]) | first + 1 month | first - 1 year
first + n * 1 week | first + 1 month 5 days | first + 3 working days | begin + took
2024-03-02 08:00 - begin | lunch + took | max(first, last) | a < n < 8 | a == 7 | a != 7
if(a > 0, price, 0) | if(k - 2, a, b) | if(a > 0, far, 1 km) | price * if(a > 0, 5%, 0)
a > 0 and b > 0 | a > 0 or n < 0 | not(a > 0) | rate(n, -100, -price, 1200)
rate(k, -loan * 0.55, loan, 0, 1) | round(1:30) * n | sqrt(n) mod 5%
sumproduct(v, flows) | sumproduct(v > 5, flows) | sumproduct(v * price, v) | cumsum(flows)
cumsum(a, b, n) | correl(v, flows) | rsq(flows, v) | slope(flows, v) | intercept(flows, v)
forecast(a, flows, v) | forecast(first, flows, paid) | cagr(price, loan, n)
cagr(k, n, n * 1 month) | t.inv.2t(x, n)
rri(n, k, 40) | normdist(b, a, n, true) | normdist(b, a, n, false) | norm.s.dist(b, a > 0)
norminv(x) | norminv(x, a) | norminv(tax, price, n * $1) | t.dist(b, n, true) | t.dist(b, n, false)
t.dist.rt(b, n) | t.dist.2t(x, n) | tdist(x, n, 1) | t.inv(x, n) | tinv(tax, n)
binomdist(k, n, x, true) | binomdist(k, n, tax, false) | ttest(v, flows, 2, 1)
ttest(v, flows, 1, 2) | ttest(v, [a, b, n], 2, 3) | proptest(k * 20, 300, n * 10, 400)
proptest(k * 20, 300, n * 10, 400, 1) | epochtodate(1700000000 + n) | begin to unix
(1700000000000 + n * 1000) to date | unixtime(first)
gross(price) | twice(a) | today + n * 1 day
"""
LIVE = [case.strip() for line in _LIVE.strip().splitlines() for case in line.split(" | ")]

WITHOUT_FORMULA = "amortize bin divisors factor fibonacci hex isprime isqrt mode now oct solve sort"
WITHOUT_FORMULA += " period period_start period_end"
