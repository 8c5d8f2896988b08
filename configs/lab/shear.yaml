# Simple shear between sliding periodic images, under a constant normal stress, at an inertial number of 0.01.
time: {step: 0.2, end: 220}
gravity: [0, 0, 0]
materials:
  bead: {density: 1, friction: 0.5}
domain: {min: [0, 0, 0], max: [7.2, 7.2, 10], periodic: [x, y, z], stress: {z: 1}}
particles:
  - {name: beads, material: bead, shape: {type: sphere, radius: {uniform: [0.45, 0.55]}}, count: 400,
     region: {type: box, min: [-0.5, -0.5, -0.5], max: [7.7, 7.7, 10.5]}}
measures:
  - {name: cell, type: region, every: 0.4}
events:
  - {at: 20, set: {domain.strain_rate.shear: 0.01}}
output: {every: 0}
