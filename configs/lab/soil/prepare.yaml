# A graded sand, consolidated to 100 kPa in a periodic cell. With friction it locks early, as the state `loose`.
# Without, it packs on, to the state `dense`. The other scenes here branch from either.
time: {step: 4e-5, end: 0.04}
gravity: [0, 0, 0]
materials:
  sand: {density: 2650, friction: 0.4, youngs_modulus: 1e10, poisson_ratio: 0.2}
domain: {min: [-0.0055, -0.0055, -0.008], max: [0.0055, 0.0055, 0.008], periodic: [x, y, z], stress: {x: 1e3, y: 1e3, z: 1e3}}
particles:
  - {name: sand, material: sand, shape: {type: sphere, radius: {uniform: [0.00035, 0.00065]}}, count: 1500,
     region: {type: box, min: [-0.006, -0.006, -0.0085], max: [0.006, 0.006, 0.0085]}}
measures:
  - {name: sample, type: region, every: 2e-4}
events:
  - {at: 0.01, set: {domain.stress: {x: 1e4, y: 1e4, z: 1e4}}}
  - {at: 0.014, set: {domain.stress: {x: 1e5, y: 1e5, z: 1e5}}}
  - {at: 0.02, checkpoint: loose}
  - {at: 0.0202, set: {materials.sand.friction: 0}}
  - {at: 0.04, checkpoint: dense}
output: {every: 0}
