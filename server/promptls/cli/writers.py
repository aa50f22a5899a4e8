"""The formats that variants are printed in. Each writes as it reads."""

import csv
import json
import re
import sys
from collections.abc import Iterable, Mapping, Sequence

_ENCODER = json.JSONEncoder(ensure_ascii=False)
# JSON allows these raw, but terminals obey some and many readers end a line at others.
_UNSAFE_IN_A_LINE = re.compile(r"[\x7f-\x9f\u2028\u2029]")
# A leading apostrophe is guarded too, so that dropping one always gives the text back.
_NEEDS_GUARD = re.compile(r"['\t\r\n]|\s*[=+\-@＝＋－＠]")


def json_text(value: object) -> str:
    text = _ENCODER.encode(value)
    return _UNSAFE_IN_A_LINE.sub(lambda match: f"\\u{ord(match[0]):04x}", text)


def write_texts(texts: Iterable[str], is_one_line_each: bool) -> None:
    write, separator, between = sys.stdout.write, "", "" if is_one_line_each else "===\n"
    for text in texts:
        write(f"{separator}{text}\n")
        separator = between


def write_json_lines(records: Iterable[Mapping[str, object]]) -> None:
    sys.stdout.writelines(f"{json_text(record)}\n" for record in records)


def write_csv(columns: Sequence[str], records: Iterable[Mapping[str, object]]) -> None:
    print(",".join(columns))
    # All text is quoted, or a spreadsheet that splits at `;` or tabs could start a formula inside it.
    writer = csv.writer(sys.stdout, lineterminator="\n", quoting=csv.QUOTE_NONNUMERIC)
    writer.writerows([_cell(record[column]) for column in columns] for record in records)


def _cell(value: object) -> int | str:
    if isinstance(value, str):
        return f"'{value}" if _NEEDS_GUARD.match(value) else value
    return value if isinstance(value, int) else json_text(value)
