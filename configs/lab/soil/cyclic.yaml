# Undrained cycles of the deviator stress between -25 and 25 kPa, until the sand has lost 95% of its mean stress.
from: prepare.run/states/loose
time: {end: 0.06}
materials:
  sand: {friction: 0.5}
domain: {strain_rate: {z: -0.5}, hold: volume}
measures:
  - {name: sample, every: 4e-5}
events:
  - {name: extend, when: {log: regions, quantity: deviator, above: 2.5e4}, repeat: true, set: {domain.strain_rate.z: 0.5}}
  - {name: compress, when: {log: regions, quantity: deviator, below: -2.5e4}, repeat: true, set: {domain.strain_rate.z: -0.5}}
  - {name: liquefied, when: {log: regions, quantity: p, below: 5e3}, stop: true}
output: {every: 0}
