"""The wordings of the `everyday` suite."""

WORDINGS = {
    "percent of": ("What is {percent}% of {sum:,}?", "Find {percent} percent of {sum}."),
    "discount": (
        "A sofa costs ${price:,}. What does it cost with {percent}% off?",
        "What is the price of a ${price:,} bike after a {percent}% discount?",
    ),
    "miles": ("Convert {small} miles to kilometers.", "How many km is {small} miles?"),
    "simple interest": (
        "How much simple interest does ${sum:,} earn in {years} years at {rate}% a year?",
        "What is the simple interest on ${sum:,} at {rate}% a year for {years} years?",
    ),
    "tax": (
        "A laptop costs ${price:,} plus {rate}% sales tax. What is the total?",
        "Add {rate}% tax to ${price:,}.",
    ),
    "share": (
        "What percentage of {large} is {small}?",
        "{small} of {large} students passed. What percent passed?",
    ),
    "pounds": ("Convert {small} pounds to kilograms.", "How many kg is {small} lb?"),
    "compound interest": (
        "I invest ${sum:,} at {rate}% compounded yearly. What is it worth after {years} years?",
        "What does ${sum:,} grow to in {years} years at {rate}% annual compound interest?",
    ),
    "split": (
        "A ${price:,} bill plus a {percent}% tip is split by {count} people. What does each pay?",
        "Add a {percent}% tip to ${price:,} and split it {count} ways. How much is each share?",
    ),
    "change": (
        "Sales rose from {small} to {large}. What is the percentage increase?",
        "What is the percent change from {small} to {large}?",
    ),
    "fahrenheit": (
        "Convert {small} degrees Fahrenheit to Celsius.",
        "What is {small}°F in Celsius?",
    ),
    "speed": (
        "A train covers {large} km in {years} hours. What is its average speed in km/h?",
        "What is my average speed in mph if I travel {large} miles in {years} hours?",
    ),
    "before tax": (
        "A price of ${price:,} includes {percent}% tax. What was it before tax?",
        "After a {percent}% increase, the rent is ${price:,}. What was it before?",
    ),
    "unit price": (
        "{count} chairs cost ${price:,}. How much do {years} chairs cost?",
        "If {count} tickets cost ${price:,}, what do {years} tickets cost?",
    ),
    "minutes": (
        "How many minutes are in {count} hours and {percent} minutes?",
        "Convert {count} hours {percent} minutes to minutes.",
    ),
}
