"""The names that `initialize` announces. They stand apart so that its reply need not load the features."""

ENCODINGS = ("utf-8", "utf-16", "utf-32")
ACTION_KINDS = ["quickfix", "refactor.rewrite", "refactor.extract", "refactor.inline", "source.fixAll"]
TRIGGER_CHARACTERS = ["$", "#", "@", "&", "{", "[", ">", "/", ".", '"', "=", " "]
PREVIEW_SCHEME = "promptls-preview"
TOKEN_TYPES = [
    *("keyword", "string", "macro", "function", "variable", "number"),
    *("type", "parameter", "operator", "comment", "property"),
]
FILES_READ = "promptls/filesRead"
REPORT_FINGERPRINTS = "promptls/reportFingerprints"

PREVIEW, EXPAND, APPLY_ACTION = "promptls.preview", "promptls.expand", "promptls.applyAction"
RUN, STOP_RUN, OPEN_REPORT = "promptls.run", "promptls.stopRun", "promptls.openReport"
COVERAGE, OPEN_COVERAGE = "promptls.coverage", "promptls.openCoverage"
COMMANDS = [PREVIEW, EXPAND, APPLY_ACTION, RUN, STOP_RUN, OPEN_REPORT, COVERAGE, OPEN_COVERAGE]
