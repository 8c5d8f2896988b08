# Triaxial compression under a constant side stress, to an axial strain of 0.5.
from: prepare.run/states/loose
time: {end: 0.1}
materials:
  sand: {friction: 0.5}
domain: {stress: {x: 1e5, y: 1e5}, strain_rate: {z: -5}}
output: {every: 0}
