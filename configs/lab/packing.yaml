# Equal spheres in a periodic cell are compressed as a gas, and then by a pressure until they are at rest.
time: {step: 0.1, end: 150}
gravity: [0, 0, 0]
materials:
  bead: {density: 1, friction: 0}
domain: {min: [0, 0, 0], max: [12, 12, 12], periodic: [x, y, z], strain_rate: {x: -0.02, y: -0.02, z: -0.02}}
particles:
  - {name: beads, material: bead, shape: {type: sphere, radius: 0.5}, count: 1000, region: {type: box, min: [-0.5, -0.5, -0.5], max: [12.5, 12.5, 12.5]}}
measures:
  - {name: cell, type: region, every: 0.2}
events:
  - {name: press, when: {measure: cell, quantity: packing, above: 0.5}, set: {domain.strain_rate: {}, domain.stress: {x: 1, y: 1, z: 1}}}
  - {name: done, after: press, when: {rest: 1.0e-4}, stop: true}
solver: {tolerance: 0.002, max_iterations: 2000}
output: {every: 0}
