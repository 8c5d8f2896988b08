# A bar of 4 x 4 x 8 bonded spheres is pulled ever harder. Each layer has 16 bonds of 100 N, so it parts at 1,600 N.
time: {step: 0.001, end: 2}
gravity: [0, 0, 0]
materials:
  rock: {density: 2500, friction: 0.5, bond_strength: 100}
bodies:
  - {name: base, shape: {type: plane, normal: [0, 0, 1]}, material: rock}
  - {name: grip, shape: {type: box, size: [0.1, 0.1, 0.02]}, position: [0.03, 0.03, 0.17], material: rock,
     force: [0, 0, {table: [[0, 0], [2, 2000]]}], free: [z]}
assemblies:
  - {name: grain, bodies: [{name: it, shape: {type: sphere, radius: 0.01}, material: rock, log: false}]}
copies:
  - {name: bar, of: grain, position: [0, 0, 0.01], count: [4, 4, 8], spacing: [0.02, 0.02, 0.02]}
events:
  - {name: broken, when: {quantity: speed, above: 1}, stop: true}
# A bond at its limit creeps by the solver's error, which over the whole run must stay well below its range.
solver: {tolerance: 1.0e-7}
output: {every: 0}
