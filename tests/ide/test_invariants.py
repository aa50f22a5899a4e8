import re

from hypothesis import assume, given, settings
from hypothesis import strategies as st

import promptls
from promptls.analysis.file import Analysis
from promptls.ide.formatting import fix_edits, format_edits
from promptls.ide.refactorings import refactorings
from promptls.rewriting.outcomes import Unwritable
from promptls.syntax.text import apply_edits
from tests.features import run_every_feature
from tests.strategies import edits, fragments, prompt_texts

SPACES = st.sampled_from(["", "", " ", "  ", "\t"])


@settings(max_examples=300)
@given(prompt_texts(), st.data())
def test_every_feature_gives_a_well_formed_result_anywhere(text, data):
    analysis = Analysis(text)
    analysis.edit(data.draw(edits(analysis.source)))
    run_every_feature(analysis, data.draw(edits(analysis.source)).range)


@settings(max_examples=200)
@given(prompt_texts(), st.data())
def test_extracting_and_inlining_keep_the_variants(text, data):
    analysis = Analysis(text)
    assume(not analysis.errors() and analysis.variants().count < 200)
    for action in refactorings(analysis, data.draw(edits(analysis.source)).range):
        try:
            after = (
                set(promptls.expand(apply_edits(text, action.edits())))
                if action.kind != "refactor.rewrite"
                else None
            )
        except Unwritable:
            continue
        if action.title.startswith("Keep"):
            assert after <= set(promptls.expand(text))
        elif after is not None:
            assert after == set(promptls.expand(text))


@given(fragments(4), st.lists(SPACES, min_size=6, max_size=6), fragments(4))
def test_formatting_changes_only_spacing_in_calls_and_is_idempotent(before, spaces, after):
    call = "$$add({}1{},{}##sum([2,{}3]{}){})".format(*spaces)
    text = f"{before}\n\n a  {call}  b \n\n{after}"
    analysis = Analysis(text)
    formatted = apply_edits(text, format_edits(analysis))
    assert re.sub("[ \t]", "", formatted) == re.sub("[ \t]", "", text)
    assert format_edits(Analysis(formatted)) == []
    assert all(each.code != "spacing" for each in promptls.check(formatted))
    if not analysis.errors() and not re.search("##|&&|@@", before + after):  # those calls keep their spaces
        assert promptls.expand(formatted) == promptls.expand(text)


def test_the_safe_fixes_go_on_until_none_is_left():
    text = "---\nvars: {n: 1}\nanswer: ##sum([{{n}}, 2])\n---\n$$add( 1,2) [TOPIC] $$addd(1,2)"
    expected = "---\nvars: {n: 1}\nanswer: '##sum([{{n}},2])'\n---\n$$add(1,2) [TOPIC] $$addd(1,2)"
    assert apply_edits(text, fix_edits(Analysis(text))) == expected
