#!/usr/bin/env python3
import sys

try:
    from talus.results.page import main
except ModuleNotFoundError as missing:
    sys.exit(f"talus report: {sys.executable} has no module {missing.name}; docs/results.md says what to install")

if __name__ == "__main__":
    main()
