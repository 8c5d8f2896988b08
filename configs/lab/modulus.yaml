# Elastic spheres are packed without friction, and then have it. The study raises their pressure in small steps.
time: {step: 0.05, end: 100}
gravity: [0, 0, 0]
materials:
  bead: {density: 1, friction: 0, youngs_modulus: 1e5, poisson_ratio: 0.3}
domain: {min: [0, 0, 0], max: [10, 10, 10], periodic: [x, y, z], stress: {x: 1, y: 1, z: 1}}
particles:
  - {name: beads, material: bead, shape: {type: sphere, radius: 0.5}, packing: 0.52, region: {type: box, min: [0, 0, 0], max: [10, 10, 10]}}
measures:
  - {name: cell, type: region, every: 0.5}
events:
  - {at: 40, set: {materials.bead.friction: 0.3}}
output: {every: 0}
