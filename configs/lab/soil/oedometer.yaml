# One-dimensional compression to 3.2 MPa, and back. The sides keep their lengths.
from: prepare.run/states/loose
time: {end: 0.04}
materials:
  sand: {friction: 0.5}
domain:
  stress: {z: {table: [[0, 1e5], [0.008, 4e5], [0.02, 3.2e6], [0.032, 4e5], [0.04, 1e5]]}}
output: {every: 0}
