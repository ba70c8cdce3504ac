"""Organisations, and the other names that WordNet knows."""

import re

from pyarrow import parquet
from pytickersymbols.indices_data import INDICES
from sources import Name, listed, package, synsets

LEGAL_FORM = re.compile(
    r"[ ,&]+(inc|corp|corporation|co|company|ltd|limited|plc|llc|lp|l\.p|sa|s\.a|ag|nv|n\.v|se|ab|oyj|spa|holdings?|group)\.?$",
    re.IGNORECASE,
)
# WordNet's lexicographer files.
CATEGORIES = {14: "group", 15: "landmark", 17: "landmark", 18: "person"}
GROUPS, PERSONS = 14, 18
TAXON = re.compile(r"^(genus|family|order|class|sub|super|phylum|division)|(idae|aceae|ales|formes)$")


def organizations() -> list[Name]:
    return [Name(name, "organization", aliases=aliases) for name, *aliases in listed("organizations.txt", "|")]


def companies() -> list[Name]:
    """Listed companies, without their legal forms."""
    filers = parquet.read_table(package("edgar") / "reference" / "data" / "company_tickers.parquet")
    names = filers.column("name").to_pylist()
    names += [company["name"] for index in INDICES.values() for company in index["companies"]]
    found = set()
    for name in names:
        name = re.sub(r"\s*[/\\(].*", "", name)
        while LEGAL_FORM.search(name):
            name = LEGAL_FORM.sub("", name)
        if len(name) > 2 and len(name.split()) <= 4:
            found.add(name)
    return [Name(name, "company") for name in sorted(found)]


def wordnet_names() -> list[Name]:
    found = set()
    for sense in synsets("noun"):
        file = sense.lexicographer_file
        category = CATEGORIES.get(file, "other") if sense.is_instance or file == GROUPS else "other"
        if sense.is_instance or file in (GROUPS, PERSONS):
            found |= {(word, category) for word in sense.words if word[0].isupper() and not TAXON.search(word)}
    for sense in synsets("adj"):
        found |= {(word, "other") for word in sense.words if word[0].isupper()}
    return [Name(name, category) for name, category in sorted(found) if len(name) > 2]
