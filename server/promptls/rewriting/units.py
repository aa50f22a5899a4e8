"""The units of one wording, and that wording's source with some of them left out."""

from collections.abc import Collection, Sequence
from functools import lru_cache

from promptls.analysis.file import Analysis
from promptls.language.expansion.prompt import ResolvedWording
from promptls.rewriting.chosen import ChosenSource, chosen_source
from promptls.rewriting.deleting import cuts_for, deletion, pieces_without
from promptls.rewriting.inlining import Inlined, with_fragments_in_place
from promptls.rewriting.optional_units import as_optional
from promptls.rewriting.outcomes import Unwritable
from promptls.rewriting.pieces import Piece, PieceKind
from promptls.rewriting.pinning import pinned, require_same_filling
from promptls.rewriting.plain_pieces import plain_pieces
from promptls.rewriting.promises import require_no_new_errors
from promptls.rewriting.unit_places import Unit, UnitPlaces
from promptls.rewriting.unit_writing import RemainderWriter
from promptls.syntax.document import PromptSpan
from promptls.syntax.scanner import LineKind
from promptls.syntax.tree import FragmentUse
from promptls.workspace.analyses import analysis_with

__all__ = ["MAX_UNITS", "Unit", "Units", "as_optional", "deletion"]

MAX_UNITS = 500


class Units:
    """`all` are in the order in which they are sent. A fragment that is used twice has its units once.

    `kept_whole` has the reason for each fragment that cannot be written out, and so has no units.
    """

    def __init__(self, analysis: Analysis, prompt: int, wording: int, model: str | None = None) -> None:
        """Both from 0. A matrix is pinned, with `model` as for `pin`. Raises Unwritable."""
        chosen = analysis.prompts()[prompt].wording(wording)
        document, self._settings = analysis.document, analysis.settings
        is_alone = LineKind.SEPARATOR not in document.kinds and len(list(document.prompts())) == 1
        keeps_layout = is_alone and chosen.prompt.wording_count == 1
        span = (
            PromptSpan(document.body_start, len(document.lines) - 1) if keeps_layout else chosen.prompt.span
        )
        self._root = chosen_source(document, span, chosen, lambda _: True)
        if keeps_layout and document.kinds[-1] == LineKind.COMMENT:  # which `prompt_pieces` leaves out
            self._root.pieces.append(Piece(PieceKind.FIXED, analysis.source.lines[-1]))
        self._places = UnitPlaces(chosen.prompt, self._root, document, span)
        if len(self._places.units) > MAX_UNITS:
            raise Unwritable(
                f"The prompt has {len(self._places.units):,} units, and the limit is {MAX_UNITS}. "
                "Put the text that need not be tested in a variable or a code fence"
            )
        self._pinned = None if keeps_layout else pinned(analysis, prompt, wording, model)
        # Our own reading, since the editor's goes on changing.
        self._whole = self._pinned.analysis if self._pinned else analysis_with(analysis, analysis.source.text)
        if self._whole.prompts()[0].case_count != chosen.prompt.case_count:
            raise Unwritable("This wording does not read the cases, so it would send the same for each")
        self._writer = RemainderWriter(self._whole, self._root.picks, keeps_layout)
        self._plain_pieces = lru_cache(maxsize=64)(lambda text: plain_pieces(text, self._settings))
        self._always_written = {
            used
            for source in self._root.with_all_used()
            for use, used in source.uses.items()
            if self._pinned and self._pinned.is_written_out(use.name)
        }
        self.kept_whole = self._unwritable_fragments(chosen)
        self.all: Sequence[Unit] = [unit for unit in self._places.units if unit.path not in self.kept_whole]

    def without(self, left_out: Collection[int]) -> Analysis:
        """One prompt of one wording, with the same cases in the same order. The numbers count in `all`.

        Raises Unwritable in the rare case that no escape makes the rest read as it did.
        """
        if not left_out:
            return self._whole
        gone = {self.all[number] for number in left_out}
        return self._written(gone, {unit.path for unit in gone})

    def _written(self, gone: set[Unit], written_out: Collection[str | None]) -> Analysis:
        pieces = self._pieces(self._root, gone, written_out)
        return self._writer.analysis_of(
            self._pinned.values.with_own_variables(pieces) if self._pinned else pieces
        )

    def _pieces(
        self, source: ChosenSource, gone: set[Unit], written_out: Collection[str | None]
    ) -> list[Piece]:
        places = self._places.of[source]
        stretches = [stretch for unit, stretch in places.units.items() if unit in gone]
        inlined: dict[FragmentUse, Inlined] = {}
        for use, used in source.uses.items():
            loses = any(inner.path in written_out for inner in used.with_all_used())
            if loses or used in self._always_written:
                inlined[use] = used.inlined(self._pieces(used, gone, written_out), source)
                start, end = places.uses[use]
                is_emptied = loses and not any(piece.source.strip() for piece in inlined[use].pieces)
                if is_emptied and not any(first <= start < last for first, last in stretches):
                    stretches.append((start, end))
        pieces = pieces_without(source.pieces, cuts_for(places.text, stretches))
        if source.fragment and not source.fragment.content.document:
            return self._plain_pieces("".join(piece.value for piece in pieces))
        return with_fragments_in_place(pieces, inlined, self._settings) if inlined else pieces

    def _unwritable_fragments(self, chosen: ResolvedWording) -> dict[str, str]:
        paths = list(dict.fromkeys(unit.path for unit in self._places.units if unit.path))
        if not paths or self._reason_against(paths, chosen) is None:
            return {}
        return {path: reason for path in paths if (reason := self._reason_against([path], chosen))}

    def _reason_against(self, paths: Collection[str], chosen: ResolvedWording) -> str | None:
        """None if these fragments can be written out in place."""
        try:
            after = self._written(set(), paths)
            if added := after.used_variables() - self._whole.used_variables():
                return f"Written out, its `{{{{{min(added)}}}}}` would be read as a variable"
            require_no_new_errors(self._whole, after)
            require_same_filling(after, chosen)
        except Unwritable as reason:
            return str(reason)
        return None
