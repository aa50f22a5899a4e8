"""The four jobs, with VS Code's and Neovim's profiles, after an emoji on the line."""

import pytest
from lsprotocol import types

in_the_shared_loop = pytest.mark.asyncio(loop_scope="module")
URI = "file:///nowhere/a.prompt"
DOCUMENT = types.TextDocumentIdentifier(URI)


@pytest.fixture
def editor(shared_client):
    """Its server outlives the test, so it may still send the diagnostics of an earlier one."""
    yield shared_client
    shared_client.text_document_did_close(types.DidCloseTextDocumentParams(DOCUMENT))


def after(client, text, line=0):
    """The position at the end of `text`, in the units that were agreed."""
    encoding = client.server_capabilities.position_encoding
    units = len(text.encode()) if encoding == "utf-8" else len(text.encode("utf-16-le")) // 2
    return types.Position(line, units)


def open_text(client, text, uri=URI):
    client.text_document_did_open(
        types.DidOpenTextDocumentParams(types.TextDocumentItem(uri, "promptdsl", 1, text))
    )


async def diagnostics(client, uri=URI):
    if client.server_capabilities.diagnostic_provider:
        parameters = types.DocumentDiagnosticParams(types.TextDocumentIdentifier(uri))
        return list((await client.text_document_diagnostic_async(parameters)).items)
    await client.wait_for_notification(types.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS)
    return list(client.diagnostics[uri])


async def actions(client, position):
    parameters = types.CodeActionParams(
        DOCUMENT, types.Range(position, position), types.CodeActionContext([])
    )
    return {each.title: each for each in await client.text_document_code_action_async(parameters)}


async def test_diagnostics_follow_edits_and_are_cleared_on_close(client):
    open_text(client, "😀 $$addd(1,2)")
    [found] = await diagnostics(client)
    assert (found.code, found.severity) == ("unknown-function", types.DiagnosticSeverity.Error)
    assert found.range == types.Range(after(client, "😀 $$"), after(client, "😀 $$addd"))

    change = types.TextDocumentContentChangePartial(found.range, "sum")
    version = types.VersionedTextDocumentIdentifier(2, URI)
    client.text_document_did_change(types.DidChangeTextDocumentParams(version, [change]))
    assert [each.code for each in await diagnostics(client)] == ["argument-count"]

    client.text_document_did_close(types.DidCloseTextDocumentParams(DOCUMENT))
    assert await diagnostics(client) == []


@in_the_shared_loop
async def test_hover(editor):
    open_text(editor, "😀 ##sum([1,2])")
    found = await editor.text_document_hover_async(types.HoverParams(DOCUMENT, after(editor, "😀 ##s")))
    assert found.range.start == after(editor, "😀 ")
    for part in ("sum(values: numbers) -> float", "Value: `3`", "subSubCategory: `execute`"):
        assert part in found.contents.value


@in_the_shared_loop
async def test_completion(editor):
    open_text(editor, "😀 ##sum(##\n😀 $$ad")
    found = await editor.text_document_completion_async(
        types.CompletionParams(DOCUMENT, after(editor, "😀 ##sum(##"))
    )
    assert {each.label for each in found.items} == {"prime_factors", "ascending_sort", "descending_sort"}

    found = await editor.text_document_completion_async(
        types.CompletionParams(DOCUMENT, after(editor, "😀 $$ad", 1))
    )
    [item] = [each for each in found.items if each.label == "add"]
    span = types.Range(after(editor, "😀 $$", 1), after(editor, "😀 $$ad", 1))
    assert item.text_edit == types.TextEdit(span, "add(${1:x}, ${2:y})")
    assert item.insert_text_format == types.InsertTextFormat.Snippet


@in_the_shared_loop
async def test_expand_matrix_keeps_the_files_line_ends(editor):
    open_text(editor, "😀 <a|b>\r\n")
    action = (await actions(editor, after(editor, "😀 <")))["Expand matrix (2 variants)"]
    span = types.Range(types.Position(0, 0), after(editor, "😀 <a|b>"))
    assert edits_in(action.edit) == [types.TextEdit(span, "😀 a\r\n===\r\n😀 b")]


@in_the_shared_loop
async def test_a_large_expansion_is_computed_once_chosen(editor):
    open_text(editor, "<a|b>" * 9 + "x" * 100)
    action = (await actions(editor, types.Position(0, 0)))["Expand matrix (512 variants)"]
    assert action.edit is None
    [edit] = edits_in((await editor.code_action_resolve_async(action)).edit)
    assert edit.new_text.count("\n===\n") == 511


@in_the_shared_loop
async def test_an_action_that_cannot_be_written_is_disabled_or_left_out(editor):
    open_text(editor, "[small]")
    found = await actions(editor, types.Position(0, 1))
    if editor.capabilities.text_document.code_action.disabled_support:
        assert "empty" in found["Expand matrix (2 variants)"].disabled.reason
    else:
        assert "Expand matrix (2 variants)" not in found


@in_the_shared_loop
async def test_quick_fix(editor):
    open_text(editor, "😀 <a|b")
    action = (await actions(editor, after(editor, "😀 ")))["Close with `>`"]
    end = after(editor, "😀 <a|b")
    assert edits_in(action.edit) == [types.TextEdit(types.Range(end, end), ">")]
    assert [each.code for each in action.diagnostics] == ["unclosed-choice"]


async def test_project_config_gives_the_defaults(client, tmp_path):
    (tmp_path / "promptls.toml").write_text('ignore = ["looks-literal"]\nvars = { x = 1.5 }')
    uri = (tmp_path / "ü #1" / "a.prompt").as_uri()
    open_text(client, "On [TOPIC] ##gcd({{x}},2)", uri)
    assert [each.code for each in await diagnostics(client, uri)] == ["argument-type"]


def edits_in(edit):
    """VS Code takes the document's version with them."""
    if edit.changes:
        return list(edit.changes[URI])
    [change] = edit.document_changes
    assert change.text_document.uri == URI and change.text_document.version is not None
    return list(change.edits)
