# Triaxial compression at constant volume. What the side stress loses, the pore water would take.
from: prepare.run/states/loose
time: {end: 0.05}
materials:
  sand: {friction: 0.5}
domain: {strain_rate: {z: -1}, hold: volume}
output: {every: 0}
