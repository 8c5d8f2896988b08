#!/usr/bin/env python3
"""Runs the scenes of docs/lab.md, draws them, and prints what that page reports."""
from lab_flows import chute, collapse, hopper, impact, pebble_bed, repose, silo
from lab_solids import brittle, mixer, packing, shear, snowball, stabilisation, triaxial
from studies import main

if __name__ == "__main__":
    main(__doc__, [packing, hopper, silo, collapse, repose, shear, triaxial, chute, impact, mixer, snowball, brittle, pebble_bed,
                   stabilisation])
