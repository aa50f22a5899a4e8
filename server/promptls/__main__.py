"""`python -m promptls`."""

import sys

from promptls.cli.main import main

if __name__ == "__main__":
    sys.exit(main())
