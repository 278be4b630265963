"""English of many lengths, for the tests that need text but no particular text."""

# Its translation wins by far. With "nice", f32 all but ties "schön" and "nett", so int8 may vary.
GREETING = "The weather is beautiful today."
GREETING_IN_GERMAN = "Das Wetter ist heute schön."

SENTENCES = [
    GREETING,
    "Yes.",
    "The committee will publish its report on the state of the harbour in March.",
    "Where is the nearest station?",
    "Although the bridge had been closed for almost three years, few people in the villages on "
    "either side of the river believed that it would be cheaper to repair it than to build a new "
    "one, and the council's own engineers agreed with them.",
    "She paid 1,250 euros for the piano in 1998.",
    "Thank you",
    "My brother, who lives in Zürich, runs a small café.",
    "Prices rose by 3.5% last year, while wages stayed the same.",
    "Please close the window before you leave.",
    '"We had no choice," the captain said after the match.',
    "Children under twelve must be accompanied by an adult.",
    "It rained.",
    "The museum's new wing, which opens on Friday, holds more than two thousand drawings that "
    "have never been shown in public.",
    "Why did nobody tell the neighbours?",
    "The train to Hamburg leaves from platform four.",
    "Scientists have found traces of water on a distant planet.",
    "I would rather walk than wait for the bus.",
    "The court rejected the appeal and ordered the company to pay the costs of both parties.",
]
