"""The whitespace that tags remove. tests/dotprompt holds the same cases to Handlebars."""

import pytest

import promptls

WHITESPACE = [
    ("a\n  {{#if yes}} \t\nb\n\t{{/if}}\n\nc", "a\nb\n\nc"),
    ("a {{#if yes}}\nb\n{{/if}} c", "a \nb\n c"),
    ("{{yes}} {{#if yes}}\nb\n{{/if}} {{yes}}", "true \nb\n true"),
    ("a\n{{#if no}}\nb\n{{else}}\nc\n{{/if}}\nd", "a\nc\nd"),
    ("a\n{{#if yes}}\n{{#if yes}}\nb\n{{/if}}\n{{/if}}\nc", "a\nb\nc"),
    ("aX \n{{~#if yes~}} \nXbX \n{{~/if~}} \nXc", "aXXbXXc"),
    ("aX\n {{! note }} \nXb {{~! note ~}} c {{~json yes~}} d", "aX\nXbctrued"),
    ("a {{#if yes}} b {{~else~}} c {{/if}} d", "a  b d"),
    ("a {{#if no}} b {{~else~}} c {{~/if}} d", "a c d"),
    ("a {{#if yes}} b {{else}} c {{~/if}} d", "a  b  d"),
    ("a {{#if no}} b {{else if yes}} c {{~/if}} d", "a  c d"),
    ("a {{#if no}} b {{else if yes}} c {{else}} d {{~/if}} e", "a  c e"),
    ("a {{#if no}} b {{else if no}} c {{else}} d {{~/if}} e", "a  d e"),
    ("a {{#if no}} b {{else if no}} c {{else if no}} d {{else}} e {{~/if}} f", "a  e  f"),
    ("a {{#if no}} b {{else if no}} c {{~else if no}} d {{else}} e {{/if}} f", "a  e f"),
    ("a {{#if no}} b {{~else if no}} c {{else if no}} d {{else}} e {{/if}} f", "a  e  f"),
    ("a\n{{#if no}}\nb\n{{else if yes}}\nc\n  {{/if}}\nd", "a\nc\n  d"),
    ("a\n{{#if no}}\nb\n{{else if yes}}\nc {{else}}\nd\n{{/if}}\ne", "a\nc \ne"),
    ("a\n{{#if no}}\nb\n{{else if yes}}\nc\n{{/if}} d\ne", "a\nc\n d\ne"),
]


@pytest.mark.parametrize(("body", "text"), WHITESPACE)
def test_whitespace(body, text):
    assert promptls.expand("---\nvars: {yes: true, no: false}\n---\n" + body) == [text]


def test_a_tilde_on_a_role_takes_the_whitespace_on_its_side():
    assert promptls.expand('a {{~role "user"~}} b') == ['a{{~role "user"~}}b']
