# A screw of 200 mm, whose pitch is its diameter, carries 4.6 t/h of pellets at 60 turns a minute.
time: {step: 0.004, end: 8}
materials:
  pellet: {density: 1250, friction: 0.5, rolling_coefficient: 0.1}
  steel: {density: 7800, friction: 0.3}
bodies:
  - {name: trough, shape: {type: mesh, file: trough.obj}, material: steel, fixed: true}
  - {name: end, shape: {type: box, size: [0.2, 0.01, 0.3]}, position: [0, -0.505, 0.05], material: steel, fixed: true}
  - {name: screw, shape: {type: mesh, file: screw.obj}, material: steel, drive: {angular_velocity: [0, 6.283185, 0]}}
particles:
  - {name: pellets, material: pellet, mass_rate: 1.28, shape: {type: sphere, radius: {uniform: [0.0055, 0.007]}}, velocity: [0, 0, -0.5],
     region: {type: face, size: [0.08, 0.18], position: [-0.05, -0.38, 0.14]}}
sinks:
  - {name: below, region: {type: box, min: [-1, -1, -1], max: [1, 1, -0.2]}}
measures:
  - {name: outlet, type: flow, point: [0, 0.45, 0], normal: [0, 1, 0]}
  - {name: stay, type: residence, point: [0, 0.45, 0], normal: [0, 1, 0]}
  - {name: flight, type: surface, body: screw, archard: 1e-12, every: 4}
output: {every: 0.2}
