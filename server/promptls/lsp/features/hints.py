"""Signature help and inlay hints."""

from itertools import chain

from lsprotocol import types

from promptls.ide import inlay_hints as hints
from promptls.ide import signature_help as signatures
from promptls.ide.coverage_marks import coverage_hints
from promptls.ide.effects import effect_hints, setting_hints
from promptls.lsp.covered import coverage_in
from promptls.lsp.features.stored_results import effects_in, setting_effects_in
from promptls.lsp.lane import Steps
from promptls.lsp.open_file import OpenFile
from promptls.lsp.session import Session
from promptls.lsp.steps import collect

_SIGNATURE = "textDocument.signatureHelp.signatureInformation"
_HOVER_FORMATS = "textDocument.hover.contentFormat"


def signature_help(
    session: Session, file: OpenFile, parameters: types.SignatureHelpParams
) -> types.SignatureHelp | None:
    found = signatures.signature_help(file.analysis, file.positions.read(parameters.position))
    if found is None:
        return None
    client = session.client
    # Offsets tell `x: float` from the end of `max: float`, but they are only simple in ASCII.
    has_offsets = (
        client.get(f"{_SIGNATURE}.parameterInformation.labelOffsetSupport") and found.label.isascii()
    )
    labels = [
        types.ParameterInformation(
            span if has_offsets else found.label[slice(*span)],
            client.documentation(page, f"{_SIGNATURE}.documentationFormat") if page else None,
        )
        for span, page in zip(found.parameters, found.parameter_pages, strict=True)
    ]
    documentation = client.documentation(found.documentation, f"{_SIGNATURE}.documentationFormat")
    # Left out of the signature, it is written as null, which VS Code reads as "none is active".
    signature = types.SignatureInformation(found.label, documentation, labels, found.active)
    return types.SignatureHelp([signature], 0, found.active)


def inlay_hints(
    session: Session, file: OpenFile, parameters: types.InlayHintParams
) -> Steps[list[types.InlayHint]]:
    positions, preferences = file.positions, session.preferences
    wanted = {"value": preferences.value_hints, "parameter": preferences.parameter_hints, "effect": True}
    span, effects_of = positions.read_range(parameters.range), effects_in(file)
    effects = effect_hints(file.analysis, span, effects_of) if effects_of else ()
    of_settings = setting_hints(file.analysis, span, setting_effects_in(file))
    of_coverage = coverage_hints(coverage_in(file), span)
    items = (
        types.InlayHint(
            positions.write(hint.position),
            hint.label,
            kind=types.InlayHintKind.Parameter if hint.kind == "parameter" else None,
            tooltip=session.client.documentation(hint.tooltip, _HOVER_FORMATS) if hint.tooltip else None,
            padding_left=hint.kind != "parameter",
            padding_right=hint.kind == "parameter",
        )
        for hint in chain(hints.inlay_hints(file.analysis, span), effects, of_settings, of_coverage)
        if wanted[hint.kind]
    )
    found = yield from collect(file, items)
    return sorted(found, key=lambda each: (each.position.line, each.position.character))
