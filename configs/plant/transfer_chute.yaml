# A belt throws 180 t/h of ore, at 3 m/s, against a plate and down a spoon. Both wear.
time: {step: 0.002, end: 3}
materials:
  ore: {density: 2700, friction: 0.5, rolling_coefficient: 0.2}
  rubber: {density: 1200, friction: 0.8, rolling_coefficient: 0.3}
  steel: {density: 7800, friction: 0.4}
  smooth: {density: 7800, friction: 0}
bodies:
  - {name: belt, shape: {type: mesh, file: belt.obj}, material: rubber, fixed: true, surface: {speed: 3, axis: [0, 1, 0]}}
  - {name: plate, shape: {type: mesh, file: plate.obj}, material: steel, fixed: true}
  - {name: spoon, shape: {type: mesh, file: spoon.obj}, material: steel, fixed: true}
  - {name: near, shape: {type: plane, normal: [0, 1, 0]}, position: [0, -0.2, 0], material: smooth}
  - {name: far, shape: {type: plane, normal: [0, -1, 0]}, position: [0, 0.2, 0], material: smooth}
particles:
  - {name: lumps, material: ore, mass_rate: 20, shape: {type: clump, file: lump.csv}, velocity: [3, 0, -0.5],
     region: &feed {type: box, min: [-1.55, -0.18, 0], max: [-1.2, 0.18, 0.14]}}
  - {name: fines, material: ore, mass_rate: 30, shape: {type: sphere, radius: {uniform: [0.01, 0.014]}}, velocity: [3, 0, -0.5],
     region: *feed}
sinks:
  - {name: below, region: {type: box, min: [-3, -1, -3], max: [3, 1, -1.5]}}
measures:
  - {name: plate, type: surface, body: plate, archard: 1e-12, finnie: 1e-11, every: 1}
  - {name: spoon, type: surface, body: spoon, archard: 1e-12, finnie: 1e-11, every: 1}
  - {name: outlet, type: flow, point: [0, 0, -1.4], normal: [0, 0, -1]}
output: {every: 0.1}
