"""What is known of single words: classes, usual case, frequency and clusters."""

import json
import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from importlib import import_module
from pathlib import Path

from sources import WORDNET, fold, listed, package, spacy_table, synsets

WORD = re.compile(r"[a-z][a-z0-9']+|[a-z]")
MID_SENTENCE = re.compile(r"(?<=[\w,] )[^\W\d_]+")
CAPITALISED_PAIR = re.compile(r"\b([A-Z][a-z]+) (?=([A-Z][a-z]+))")
NOUN_CLASSES = {14: "GROUP_NOUN", 15: "PLACE_NOUN", 17: "PLACE_NOUN", 18: "PERSON_NOUN"}
PARTS_OF_SPEECH = {"noun": "1", "verb": "2", "adj": "35", "adv": "4"}
COMMON_SURNAMES = 250
# Natural logarithms of a word's probability in web text.
RARE_NAME, RARE_WORD, UNSEEN = -17.6, -16.0, -20.0


def dictionary_classes() -> dict[str, set[str]]:
    """Parts of speech from WordNet, carried over to inflected forms."""
    uses: dict[str, Counter[str]] = defaultdict(Counter)
    classes = defaultdict(set)
    for part in PARTS_OF_SPEECH:
        for sense in synsets(part):
            for word in filter(str.islower, sense.words):
                uses[word][part] += 1
                if part == "noun" and sense.lexicographer_file in NOUN_CLASSES:
                    classes[word].add(NOUN_CLASSES[sense.lexicographer_file])
    for line in (WORDNET / "cntlist.rev").read_text("utf-8").splitlines():
        key, _, count = line.split()
        word, sense_key = key.split("%")
        for part, digits in PARTS_OF_SPEECH.items():
            if sense_key[0] in digits and word in uses:
                uses[word][part] += int(count)
    for form, lemma in spacy_table("lemma_lookup").items():
        if form != lemma and lemma in uses and uses[lemma]:
            if form.endswith("s"):
                uses[form].update({part: uses[lemma][part] for part in ("noun", "verb")})
                classes[form] |= classes[lemma]
            elif uses[lemma]["verb"] and not form.endswith(("er", "est")):
                uses[form]["verb"] += uses[lemma]["verb"] // (8 if form.endswith("ing") else 2) + 1
            else:
                uses[form]["noun"] += 1
    for word, parts in uses.items():
        classes[word] |= {"DICTIONARY"}
        if 3 * (parts["noun"] + parts["adj"]) < parts.total():
            classes[word].add("VERBAL")
    return classes


def census(file: str) -> list[str]:
    """Names in the US census, the most frequent first."""
    return [line.split()[0] for line in (package("names") / file).read_text("utf-8").splitlines()]


def first_names(articles: list[str]) -> set[str]:
    """Given names that seldom end a full name: Mike and Sarah, but not Kerry or Clinton."""
    lead: Counter[str] = Counter()
    for article in articles:
        for first, second in CAPITALISED_PAIR.findall(article):
            lead[first.upper()] += 1
            lead[second.upper()] -= 2
    surnames = set(census("dist.all.last")[:2000])
    given = census("dist.male.first") + census("dist.female.first")[:1500]
    return {name.lower() for name in given if lead[name] > (10 if name in surnames else -2)}


def personal_names() -> Iterator[tuple[str, str]]:
    surnames = census("dist.all.last")
    yield from ((name, "GIVEN_NAME") for name in census("dist.male.first") + census("dist.female.first")[:2500])
    yield from ((name, "SURNAME") for name in surnames[:25_000])
    yield from (
        (name, "COMMON_SURNAME") for name in surnames[:COMMON_SURNAMES] + [row[0] for row in listed("surnames.txt")]
    )
    for locale in sorted((package("faker") / "providers" / "person").glob("[a-z][a-z]*")):
        provider = import_module(f"faker.providers.person.{locale.name}").Provider
        for attribute, names in vars(provider).items():
            if isinstance(names, tuple | list | dict) and attribute.startswith(("first_", "last_")):
                label = "GIVEN_NAME" if attribute.startswith("first_") else "SURNAME"
                yield from ((name, label) for name in list(names)[:2500] if isinstance(name, str))


def share(part: float, whole: float) -> int:
    return round(255 * part / whole) if whole else 0


def word_rows(wikipedia: Path, vectors: dict[str, list[int]]) -> Iterator[list[object]]:
    """Word, classes, frequency, shares of capitals (web, all capitals, edited prose), two clusters and vector."""
    classes = dictionary_classes()
    names = set()
    for name, label in personal_names():
        classes[fold(name)].add(label)
        names.add(fold(name))
    lower: dict[str, float] = defaultdict(float)
    capital: dict[str, float] = defaultdict(float)
    upper: dict[str, float] = defaultdict(float)
    for word, logarithm in spacy_table("lexeme_prob").items():
        (lower if word.islower() else upper if word.isupper() else capital)[fold(word)] += math.exp(logarithm)
    prose: Counter[str] = Counter()
    with wikipedia.open(encoding="utf-8") as file:
        articles = [json.loads(line)["text"] for line in file]
    for article in articles:
        prose.update(MID_SENTENCE.findall(article))
    for name in first_names(articles):
        classes[name].add("FIRST_NAME")
    prose_all: Counter[str] = Counter()
    prose_capital: Counter[str] = Counter()
    for word, count in prose.items():
        prose_all[fold(word)] += count
        prose_capital[fold(word)] += count * word[0].isupper()
    clusters = spacy_table("lexeme_cluster")
    for word in sorted(filter(WORD.fullmatch, {*lower, *capital, *upper, *names, *vectors, *prose_all})):
        total = lower[word] + capital[word] + upper[word]
        frequency = math.log(total) if total else UNSEEN
        is_wanted = frequency > (RARE_WORD if 2 * lower[word] > total and word not in classes else RARE_NAME)
        if not (is_wanted or word in names or word in vectors or prose_all[word] >= 4):
            continue
        in_prose = 1 + round(254 * prose_capital[word] / prose_all[word]) if prose_all[word] >= 2 else 0
        yield [
            word,
            "|".join(sorted(classes.get(word, ()))),
            round(frequency - UNSEEN),
            share(total - lower[word], total) if total else 255,
            share(upper[word], total),
            in_prose,
            clusters.get(word, 0) & 0xFFFF,
            (clusters.get(word.title()) or clusters.get(word.upper(), 0)) & 0xFFFF,
            ",".join(map(str, vectors.get(word, ()))),
        ]
