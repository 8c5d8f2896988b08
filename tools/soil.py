#!/usr/bin/env python3
from talus_tools.studies.soil import main

if __name__ == "__main__":
    main()
