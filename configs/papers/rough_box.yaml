# Rough spheres that are still settling, with about 1,700 contacts, some sliding and some stuck.
time: {step: 0.01, end: 0.8}
materials:
  grain: {density: 2500, friction: 0.8}
bodies:
  - {name: floor, shape: {type: plane, normal: [0, 0, 1]}, material: grain}
  - {name: east, shape: {type: plane, normal: [-1, 0, 0]}, position: [2, 0, 0], material: grain}
  - {name: west, shape: {type: plane, normal: [1, 0, 0]}, material: grain}
  - {name: north, shape: {type: plane, normal: [0, -1, 0]}, position: [0, 2, 0], material: grain}
  - {name: south, shape: {type: plane, normal: [0, 1, 0]}, material: grain}
particles:
  - name: bed
    material: grain
    shape: {type: sphere, radius: 0.1}
    count: 620
    region: {type: box, min: [0, 0, 0], max: [2, 2, 2]}
output: {every: 0}
