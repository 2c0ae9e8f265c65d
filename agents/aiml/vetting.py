"""Which of ALICE's rules the shipped bot trusts.

Much of her is rude, dated, false or another character, so only two kinds of rule are kept:
reductions that keep the meaning, and plain answers to a few forms of message.
"""

import re

from .rules import Rule

# Her quips look just like her definitions, so the terms that she defines well are listed.
_TERMS = """
    absinthe advertising aikido air alcatraz ambiguous anime archeology artery assembler
    bacteriology bagel belief bigfoot bridge candy celluloid chicago chocolate circle coffee
    consciousness copper cpu css cubism cyberpunk debugging deflation desert dictionary dna dns
    dream ecology edinburgh everest fear feudalism firewall flute france frequency fruit gambling
    garden genetics gesture gigabyte glitch google greenhouse grief gymnastics hacker html
    hummingbird hurricane iceland ink internet intuition karate lake latitude learning lima manga
    mentor mercury metaphysics minimalism mitosis molecule mp3 nasa nightmare nihilism noun ocean
    ontology opera paris pedestrian pencil pepperoni photograph photosynthesis pie pineapple
    precipitation programming protocol python quark radiation radiology rain rainbow sarcasm school
    semiotics skiing spam star sunshine taoism teflon thanksgiving thermodynamics ultrasound violin
    virtuoso war wealth weather werewolf wombat
"""
# Capitals, and other subjects, on which she is wrong, dated or misspelt.
_WRONG_CAPITALS = """
    america argentina burundi colombia guam guatemala hong_kong israel kazakstan kuwait mexico
    montserrat palau panama sacramento sri_lanka tanzania the_netherlands
"""
_WRONG = """
    anarchy area_51 arkansas asia atlanta australia bergen bethlehem blue borneo britain calgary
    carthage chile connecticut cornwall england eternity europe generator guam guatemala hades
    illinois iowa ireland israel jakarta kenya kraftwerk malaysia man manchester manila mit nord
    norfolk north_america palestine paper pluto russia saturn seattle space sri stonewall
    switzerland troy turkey void voyager wales wonderland
"""
_FACTS = (
    rf"WHAT IS (?:AN? )?({'|'.join(_TERMS.upper().split())})|WHAT DOES (\w\w+) STAND FOR"
    r"|(?:WHO (?:INVENTED|WROTE|COMPOSED)|HOW FAR IS|WHAT IS THE OPPOSITE OF) (?:THE )?(.+)"
)
_SMALL_TALK = r"I (?:LIKE|LOVE|COLLECT|SAW|WENT TO|HAVE AN?|AM AN?) (.+)"
# The files that may answer, each with the forms of message that it answers well.
_FORMS = dict.fromkeys(["computers", "knowledge", "literature", "science"], _FACTS) | {
    "atomic": rf"{_FACTS}|{_SMALL_TALK}|WHAT COLOR (?:IS|ARE) (?!YOU)(.+)",
    "client": _SMALL_TALK,
    "geography": r"WHAT IS THE CAPITAL _ (?P<place>.+)|WHERE IS (?!THE )(.+)",
}
_SILENT = re.compile(r"<think>.*?</think>|</?(?:template|set|formal|em)\b[^>]*>")
# Markup (variants, echoes), asides, talk of herself, bluffs, prying, old borders, misspellings.
_OFF_KEY = re.compile(
    r"""^[^A-Z]|[<{"!]|[a-z]{2}[.?] \w|[. ]\.|n't"""
    r"|(?i:\b(?:I|me|my|we|us|not?|aiml|robot|name\?|university|depends|passed|zaire|yugoslavia"
    r"|antilles|mediterranian|penninsula|massachusettes|tolkein))(?!\w)"
)
_REDUCTION = re.compile(r"<template[^>]*> ?<srai>((?:[^<]|<star[^>]*>)+)</srai> ?</template>")
# Reductions that jump to conclusions about the user: "I am German" gives no name and no home.
_GUESS = re.compile(
    r"I AM (?:AI|CHRISTIAN|GAY|GERMAN|GOD|GOLDEN|KING|LEAN|MAN|MANY|QUEEN|RICH|RUSTY|TINY|YOUNG)>"
    r"|[^*_]*> ?I (?:AM (?:AN?|FROM|OVER|UNDER|CONFUSED)|LIVE IN)\b"
)
_PERSONS = ({"I", "ME", "MY"}, {"YOU", "YOUR", "YOURSELF"})


def has_trusted_rules(file_stem: str) -> bool:
    return file_stem in _FORMS or file_stem.startswith(("reduction", "salutations"))


def vetted(rule: Rule, file_stem: str) -> Rule | None:
    """The rule as it may be used, if it may."""
    if rule.that or rule.topic:
        return None
    xml = " ".join(rule.template.decode().split())
    return _answer(rule, xml, _FORMS[file_stem]) if file_stem in _FORMS else _reduction(rule, xml)


def _reduction(rule: Rule, xml: str) -> Rule | None:
    """The rule, if it keeps every wildcard, negation and opinion, and brings in no new person."""
    if not (srai := _REDUCTION.fullmatch(xml)):
        return None
    old, new = set(rule.pattern), set(re.findall(r"\w+", srai[1].upper()))
    faithful = (
        rule.pattern.count("*") + rule.pattern.count("_") == xml.count("<star")
        and not (old ^ new) & {"NOT", "NEVER", "THINK", "LIKE"}
        and all(old & person or not new & person for person in _PERSONS)
        and not _GUESS.match(f"{' '.join(rule.pattern)}>{srai[1].upper()}")
    )
    return rule if faithful else None


def _answer(rule: Rule, xml: str, forms: str) -> Rule | None:
    """The rule as bare text, so that it sets none of our predicates, if it may be said."""
    if "*" in rule.pattern or not (asked := re.fullmatch(forms, " ".join(rule.pattern))):
        return None
    subject, text = asked[asked.lastindex or 0], " ".join(_SILENT.sub("", xml).split())
    shape = r"(What|Which) .*\?" if rule.pattern[0] == "I" else r"(?!.*\b[Yy]ou).{,160}\."
    wrong = _WRONG_CAPITALS if asked.lastgroup == "place" else _WRONG
    mistaken = subject.lower().replace(" ", "_") in wrong.split()
    if mistaken or _OFF_KEY.search(f"{text}\n{subject}") or not re.fullmatch(shape, text):
        return None
    if rule.pattern[0] == "WHERE" and len(subject) > 3:
        text = text.replace(subject, subject.title())  # she shouts place names
    elif asked.lastgroup == "place" and not re.search("capital| is |,", text):
        text = f"The capital of {subject.title()} is {text}"
    # With her wildcard, Northern Ireland would get Ireland's capital.
    pattern = ["OF" if word == "_" else word for word in rule.pattern]
    return Rule(pattern, [], [], f"<template>{text}</template>".encode())
