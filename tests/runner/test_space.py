"""Wordings and cases by number."""

from pathlib import Path

from promptls.analysis.file import Analysis
from promptls.runner.planning.prompt_file import PromptFile
from promptls.runner.planning.space import Space
from promptls.runner.reports.labels import distinct_labels

SOURCE = """---
vars: {tone: [a, b], n: [1, 2, 3]}
answer: "{{n}}"
---
<x<1|2>|y>[z] {{tone}} $$add({{n}},<1|2>)
===
<p|q>"""


def test_every_variant_is_one_wording_on_one_case():
    analysis = Analysis(SOURCE)
    space = Space(file := PromptFile(Path("a"), analysis.settings, analysis.prompts()))
    for variant in file.variants:
        wording, case, _ = space.locate(variant)
        assert space.place(wording, case) == (variant.prompt, variant.variant)
        assert (space.id_of(wording), space.choices(wording)) == (variant.wording, variant.choices)
    assert space.text_of(0) == "x1z a $$add({{n}},1)"
    assert sorted(map(space.text_of, space.neighbours(0))) == [
        "x1 a $$add({{n}},1)",
        "x1z a $$add({{n}},2)",
        "x1z b $$add({{n}},1)",
        "x2z a $$add({{n}},1)",
        "yz a $$add({{n}},1)",
    ]


def test_labels_that_would_look_alike_do_not():
    long = "The same long start " * 4
    labels = distinct_labels(["a b", "a  b", " a b", long + "one", long + "two", "", " ", "\n"], 44)
    assert labels == ["a b", "a␣␣b", "␣a b", "… long start one", "… long start two", "(nothing)", "␣", "↵"]
