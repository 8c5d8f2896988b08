# A dense sample is made without friction, and then with friction shortened along z under a constant side stress.
time: {step: 0.1, end: 100}
gravity: [0, 0, 0]
materials:
  bead: {density: 1, friction: 0}
domain: {min: [0, 0, 0], max: [8.2, 8.2, 10], periodic: [x, y, z], stress: {x: 1, y: 1, z: 1}}
particles:
  - {name: beads, material: bead, shape: {type: sphere, radius: {uniform: [0.45, 0.55]}}, count: 600,
     region: {type: box, min: [-0.5, -0.5, -0.5], max: [8.7, 8.7, 10.5]}}
measures:
  - {name: cell, type: region, every: 0.5}
events:
  - {name: load, at: 20, set: {materials.bead.friction: 0.5, domain.stress: {x: 1, y: 1}, domain.strain_rate.z: -0.004}}
output: {every: 0}
