# A heavy cylinder rests on 1,000 frictionless spheres of 6.28 kg. tools/experiments.py solves the step after the last.
time: {step: 0.01, end: 4}
materials:
  grain: {density: 1499.24, friction: 0}
bodies:
  - {name: floor, shape: {type: plane, normal: [0, 0, 1]}, material: grain}
  - {name: can, shape: {type: tube, radius: 1.5, height: 30}, material: grain, fixed: true}
  - {name: load, shape: {type: cylinder, radius: 1.125, height: 0.5}, position: [0, 0, 2], material: grain, mass: 1000}
particles:
  - name: bed
    material: grain
    shape: {type: sphere, radius: 0.1}
    count: 1000
    region: {type: cylinder, radius: 1.5, height: 1.6, position: [0, 0, 0.8]}
output: {every: 0}
