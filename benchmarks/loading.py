"""A loaded prompt beside Jinja2: filling it, and a new process that loads and fills it."""

import subprocess
import sys
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

import jinja2

import promptls
from benchmarks.files import words
from benchmarks.processes import ENVIRONMENT
from benchmarks.table import Row
from benchmarks.timing import Plan, Sampler, medians, milliseconds

_SYSTEM, _USER = (
    "You are a careful teacher. Answer in {{language}}.",
    "Context: {{context}}\n\nQuestion: {{question}}",
)
_WITH_LOOP = """---
input:
  schema:
    question: string
    documents(array):
      title: string
      text: string
---
{{role "system"}}
Answer from these documents alone.
{{#each documents}}
Document {{@index}}: {{title}}
{{text}}
{{/each}}
{{role "user"}}
{{question}}
"""
# On a dict, Jinja2's `document.title` first fails to find an attribute. Brackets are its quick way.
_JINJA_WITH_LOOP = """Answer from these documents alone.
{% for document in documents %}Document {{loop.index0}}: {{document["title"]}}
{{document["text"]}}
{% endfor %}{{question}}"""
_OUR_PROCESS = "import promptls, sys; promptls.load(sys.argv[1]).messages(**{values!r})"
_JINJA_PROCESS = "import jinja2, sys; jinja2.Template(open(sys.argv[1]).read()).render(**{values!r})"


def load(plan: Plan) -> Iterator[Row]:
    source = f'{{{{role "system"}}}}\n{_SYSTEM}\n{{{{role "user"}}}}\n{_USER}\n'
    values = {"language": "Norse", "context": "A farm has 12 hens. " * 20, "question": "How many legs?"}
    ours, theirs = _filling(source, f"{_SYSTEM}\n{_USER}", values, 2000, plan)
    yield Row("`load(…).messages(…)`", "two messages, three values", ours, theirs, "Jinja2", 2, "µs")


def loop(plan: Plan) -> Iterator[Row]:
    ours, theirs = _filling(_WITH_LOOP, _JINJA_WITH_LOOP, _documents(), 100, plan)
    yield Row("Filling a loop", "100 documents, with their types checked", ours, theirs, "Jinja2", 1, "µs")


def new_process(plan: Plan) -> Iterator[Row]:
    def sampler(program: str, path: Path) -> Sampler:
        command = [sys.executable, "-c", program.format(values=_documents()), str(path)]
        return partial(milliseconds, partial(subprocess.run, command, check=True, env=ENVIRONMENT))

    with _saved(_WITH_LOOP) as prompt, _saved(_JINJA_WITH_LOOP) as template:
        samplers = [sampler(_OUR_PROCESS, prompt), sampler(_JINJA_PROCESS, template)]
        medians(samplers, 1)  # lets Python compile the modules
        ours, theirs = medians(samplers, plan.rounds(31))
    yield Row("A new process loads and fills", "a loop over 100 documents", ours, theirs, "Jinja2", 2)


def _documents() -> dict[str, object]:
    random = Random(100)
    documents = [{"title": words(random, 4), "text": words(random, 60)} for _ in range(100)]
    return {"question": "How many legs?", "documents": documents}


def _filling(source: str, as_jinja: str, values: Mapping[str, object], calls: int, plan: Plan) -> list[float]:
    """Microseconds a call: ours, and Jinja2's."""

    def microseconds(fill: Callable[..., object]) -> float:
        return milliseconds(lambda: [fill(**values) for _ in range(calls)]) * 1000 / calls

    with _saved(source) as path:
        prompt, template = promptls.load(path), jinja2.Template(as_jinja)
    if "\n".join(str(each["content"]) for each in prompt.messages(**values)) != template.render(**values):
        raise RuntimeError("the two templates give different texts")
    samplers = [partial(microseconds, fill) for fill in (prompt.messages, template.render)]
    return medians(samplers, plan.rounds(20))


@contextmanager
def _saved(text: str) -> Iterator[Path]:
    with TemporaryDirectory() as folder:
        path = Path(folder, "a.prompt")
        path.write_text(text, encoding="utf-8")
        yield path
