#!/usr/bin/env python3
from talus.results.vtp_series import main

if __name__ == "__main__":
    main()
