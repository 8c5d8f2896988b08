#!/usr/bin/env python3
from talus.results.report import main

if __name__ == "__main__":
    main()
