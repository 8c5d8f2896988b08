# Smooth spheres that lose nothing in an impact: a hard-sphere gas. Here two streams make its heat.
time: {step: 0.005, end: 12}
gravity: [0, 0, 0]
materials:
  bead: {density: 1, friction: 0, restitution: 1}
domain: {min: [0, 0, 0], max: [11.47, 11.47, 11.47], periodic: [x, y, z]}
particles:
  - {name: east, material: bead, shape: {type: sphere, radius: 0.5}, count: 432, velocity: [1.7, 0, 0],
     region: &cell {type: box, min: [-0.5, -0.5, -0.5], max: [11.97, 11.97, 11.97]}}
  - {name: west, material: bead, shape: {type: sphere, radius: 0.5}, count: 432, velocity: [-1.7, 0, 0], region: *cell}
measures:
  - {name: cell, type: region, every: 2, mean: true}
output: {every: 0}
