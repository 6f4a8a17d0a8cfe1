"""The latest value of each of a case's attributes."""

from math import isnan, nan
from typing import Any, NamedTuple

import numpy as np

from stream_app.cases.layout import ATTRIBUTES, Book, CaseRow, Fact, add_fact, find_fact
from stream_app.cases.rulebook import Attribute, Rulebook, role_of
from stream_app.compiled.kernels import Floats, Integers, step
from stream_app.compiled.rows import Table
from stream_app.forecast.vocabulary import ABSENT
from stream_app.process.times import NO_TIME


class Given(NamedTuple):
    """The attributes that an event brings: symbols or 0, and numbers and times or NaN."""

    texts: Integers
    numbers: Floats


@step
def attribute_of(facts: Table[Fact], case: CaseRow, name: int) -> Fact:
    """A blank if the case has none."""
    return facts[find_fact(facts, case, ATTRIBUTES, name) if name else 0]


@step
def take_attributes(rules: Rulebook, book: Book, case: CaseRow, given: Given) -> bool:
    """Empties `given`, and says whether any of it bears on the deadline."""
    terms, link = 0, case.chains[ATTRIBUTES]
    while link:
        fact = book.facts[link]
        number, link = role_of(rules.roles, fact.name).attribute, fact.next
        if number and _is_given(rules.attributes[number - 1], given):
            terms |= _take(rules.attributes[number - 1], given, fact)
    for number in range(len(rules.attributes)):
        attribute = rules.attributes[number]
        if _is_given(attribute, given):
            link = add_fact(book.facts, book.used, case, ATTRIBUTES, attribute.name)
            terms |= _take(attribute, given, book.facts[link])
    return terms != 0


@step
def note_values(rules: Rulebook, facts: Table[Fact], case: CaseRow, values: Any) -> None:
    """Fill in a moment's `values`. A value that another bundle stored as another kind counts as absent."""
    for place in range(len(values)):
        values[place] = ABSENT if place < rules.settings.categories else nan
    link = case.chains[ATTRIBUTES]
    while link:
        fact = facts[link]
        number, link = role_of(rules.roles, fact.name).attribute, fact.next
        place = rules.attributes[number - 1].place if number else -1
        if fact.text and 0 <= place < rules.settings.categories:
            values[place] = rules.codes[place, min(fact.text, len(rules.roles) - 1)]
        elif not fact.text and fact.time == NO_TIME and place >= rules.settings.categories:
            values[place] = np.int64(fact.number).view(np.float64)


@step
def _is_given(attribute: Attribute, given: Given) -> bool:
    if attribute.is_text:
        return bool(given.texts[attribute.column])
    return not isnan(given.numbers[attribute.column])


@step
def _take(attribute: Attribute, given: Given, fact: Fact) -> int:
    fact.text, fact.number, fact.time = 0, 0, NO_TIME
    if attribute.is_text:
        fact.text, given.texts[attribute.column] = given.texts[attribute.column], 0
        return attribute.is_term
    number, given.numbers[attribute.column] = given.numbers[attribute.column], nan
    if attribute.is_time:
        fact.time = int(number)
    else:
        fact.number = int(np.float64(number).view(np.int64))
    return attribute.is_term
