"""The bounds of the syntax."""

MAX_NESTING = 200
MAX_GROUP_LINES = 50
MAX_BLOCK_NESTING = 32
MAX_BRANCHES = 200  # of one block
# A line is parsed again as a whole, so these bound the cost of one keystroke.
MAX_MARKS_ON_A_LINE = 120_000
MAX_CALLS_ON_A_LINE = 20_000
MAX_TAGS_ON_A_LINE = 20_000
MAX_FILE_BYTES = 32 * 1024 * 1024
MAX_DIGITS = 4000
