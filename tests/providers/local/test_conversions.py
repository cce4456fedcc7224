import pytest

from llmcalc.providers.local.conversions import conversion_in


@pytest.mark.parametrize(
    ("question", "calculation"),
    [
        ("I drove 207 miles. How far is that in kilometres?", "207 miles to kilometres"),
        ("57 lbs is how many kilograms?", "57 lbs to kilograms"),
        ("What's a 442-mile trip in km?", "442 mile to km"),
        ("What is the weight in kg of a 1,036 pound load?", "1,036 pound to kg"),
        ("Give me the Celsius equivalent of 54°F.", "54 °F to Celsius"),
        ("What's -40 F in C?", "-40 F to C"),
        ("What is −40 °C in °F?", "-40 °C to °F"),
        ("The oven is at 412 F. What is that in C?", "412 F to C"),
        ("Work out .5 miles in km", "0.5 miles to km"),
        ("How many feet are in a mile?", "1 mile to feet"),
        ("Express 60 miles per hour as km/h", "60 miles per hour to km/h"),
        ("How many square feet is 80 square meters?", "80 square meters to square feet"),
        ("I'm 5 feet 11 inches. What is that in cm?", "5 feet 11 inches to cm"),
        ("How many minutes are 8 hours and 38 minutes?", "8 hours 38 minutes to minutes"),
    ],
)
def test_a_plain_conversion_is_found(question, calculation):
    assert conversion_in(question) == calculation


@pytest.mark.parametrize(
    "question",
    [
        "I run 3 miles a day. How many km is that a week?",
        "Half of 10 miles in km?",
        "Two laps of 3 miles, in km?",
        "A circle's radius is 3 ft. What is its circumference in meters?",
        "How many calories are in 100 g of rice?",
        "What are 5 km and 3 miles in meters?",
        "Convert 3/4 cup to ml",
        "Convert 2.5 million miles to km",
        "5-10 miles in km",
        "1,5 km in miles",
        "The temperature rose by 10 C. How much is that in F?",
        "What is minus 5 celsius in fahrenheit?",
        "How many hours do I work in 3 weeks?",
        "What is 100 dollars in euros?",
        "What's the date in 45 days?",
        "It got 10 degrees Celsius warmer, how much is that in Fahrenheit?",
        "The temperature went up 5°C. What is that in °F?",
        "The change is 5°C. What is that in °F?",
        "What is a 2°C rise in °F?",
        "What is ±2 °C in °F?",
        "It is - 5 C outside. What is that in F?",
        "Add 5 miles to that, in km",
        "What is 20 meters squared in feet squared?",
        "What is a fifth of 2 kg in grams?",
        "Convert 5 gallons (UK) to litres",
        "How many grams in 2 ounces troy?",
        "How many grams of protein are in 8 oz of chicken?",
        "How many hours do I sleep in a year?",
        "How many days are in 2 weeks excluding weekends?",
        "How much does 5 kg cost in pounds?",
        "How many kJ is 2000 calories?",
        "What is 70 kg in st and lb?",
        pytest.param("5 km" + " per km" * 1200 + " to m", id="long"),
        "",
    ],
)
def test_anything_more_or_less_is_left_to_the_model(question):
    assert conversion_in(question) is None
