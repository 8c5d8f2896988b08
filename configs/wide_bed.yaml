# A shallow bed of 80,000 spheres for scaling studies; docs/scaling.md has the commands.
time: {step: 0.01, end: 0.8}

materials:
  rock: {density: 2500, friction: 0.5}

bodies:
  - {name: floor, shape: {type: plane, normal: [0, 0, 1]}, material: rock}
  - {name: east, shape: {type: plane, normal: [-1, 0, 0]}, position: [8, 0, 0], material: rock}
  - {name: west, shape: {type: plane, normal: [1, 0, 0]}, position: [-8, 0, 0], material: rock}
  - {name: north, shape: {type: plane, normal: [0, -1, 0]}, position: [0, 8, 0], material: rock}
  - {name: south, shape: {type: plane, normal: [0, 1, 0]}, position: [0, -8, 0], material: rock}

particles:
  - name: bed
    material: rock
    shape: {type: sphere, radius: {uniform: [0.09, 0.11]}}
    count: 80000
    region: {type: box, min: [-8, -8, 0], max: [8, 8, 3]}

output: {every: 0}
