#!/usr/bin/env python3
from talus_tools.studies.plant import main

if __name__ == "__main__":
    main()
