"""The wordings of `everyday-heldout`: the questions of `everyday`, put more conversationally.

Despite the name, this is not a held-out test set. Some of these closely match examples in the
embedded model's prompt. The suite keeps its name because commands and saved results use it.
"""

WORDINGS = {
    "percent of": (
        "My agent takes {percent}% of a ${sum:,} fee. How much does she get?",
        "{sum:,} people were asked and {percent}% said yes. How many is that, unrounded?",
    ),
    "discount": (
        "the tag says ${price:,} but everything is marked down {percent}% today, what do I pay",
        "Knock {percent}% off {price:,} for me.",
    ),
    "miles": (
        "The sign says {small} miles to go. What's that in kilometres?",
        "{small} mi in km please",
    ),
    "simple interest": (
        "I lent my brother ${sum:,} for {years} years at {rate}% a year, not compounded. "
        "How much interest does he owe?",
        "A ${sum:,} bond pays out {rate}% each year. How much has it paid out after {years} years?",
    ),
    "tax": (
        "The quote is ${price:,} and they put a {rate}% surcharge on top. What will I be billed?",
        "With tax at {rate}%, what does a ${price:,} order come to?",
    ),
    "share": (
        "Out of {large} parcels, {small} arrived late. Give that as a percentage.",
        "I've read {small} pages of a {large}-page book. How far along am I, in percent?",
    ),
    "pounds": (
        "The crate weighs {small} lbs and the form wants kilograms. What do I write?",
        "Give me the weight in kg of a {small}-pound load.",
    ),
    "compound interest": (
        "A town of {sum:,} grows by {rate}% every year. Unrounded, how big is it in {years} years?",
        "Savings of ${sum:,} sit for {years} years, and {rate}% is added to the balance each year. "
        "What's the final balance?",
    ),
    "split": (
        "{count} of us had dinner for ${price:,} and want to leave {percent}% extra. "
        "What's the cost per head?",
        "The cabin is ${price:,} before a {percent}% service fee. Shared equally by {count} "
        "friends, what does one owe?",
    ),
    "change": (
        "We had {small} members last year and have {large} now. By what percent did we grow?",
        "A share bought at ${small} was sold at ${large}. What was the gain in percent?",
    ),
    "fahrenheit": (
        "The recipe says {small} F but my oven is in Celsius. What exactly is that?",
        "A gauge reads {small} Fahrenheit. I need the Celsius reading.",
    ),
    "speed": (
        "It took us {years} hours to go {large} kilometres. How many km an hour is that?",
        "The pump moved {large} litres over {years} hours. How many litres per hour?",
    ),
    "before tax": (
        "I paid ${price:,}, {percent}% VAT included. What's the net amount?",
        "A shop marks its cost up by {percent}% and sells at ${price:,}. What was its cost?",
    ),
    "unit price": (
        "I paid ${price:,} for {count} nights. At that rate, what would {years} nights be?",
        "A pack of {count} tyres is ${price:,}. Price {years} of them at the same rate.",
    ),
    "minutes": (
        "The flight lasts {count} h {percent} min. What's that in minutes alone?",
        "I logged {count} hours plus {percent} minutes, and bill by the minute. How many minutes?",
    ),
}
