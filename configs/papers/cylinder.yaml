# Frictionless spheres of 1 kg settle in a cylinder. tools/experiments.py solves the step after the last.
time: {step: 0.01, end: 4}
materials:
  grain: {density: 70.73553, friction: 0}
bodies:
  - {name: floor, shape: {type: plane, normal: [0, 0, 1]}, material: grain}
  - {name: can, shape: {type: tube, radius: 2, height: 30}, material: grain, fixed: true}
particles:
  - name: bed
    material: grain
    shape: {type: sphere, radius: 0.15}
    count: 1000
    region: {type: cylinder, radius: 2, height: 10, position: [0, 0, 5]}
output: {every: 0}
