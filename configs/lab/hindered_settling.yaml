# Silt of 40 micrometres settles in water, in a periodic cell. Each step is over ten times as long as a grain takes to
# reach its speed.
time: {step: 0.003, end: 0.3}
materials:
  silt: {density: 2650, friction: 0.3}
fluid: {density: 1000, viscosity: 1e-3}
domain: {min: [0, 0, 0], max: [0.0006, 0.0006, 0.0006], periodic: [x, y, z]}
particles:
  - {name: silt, material: silt, shape: {type: sphere, radius: 2e-5}, count: 1300,
     region: {type: box, min: [-2e-5, -2e-5, -2e-5], max: [0.00062, 0.00062, 0.00062]}}
measures:
  - {name: suspension, type: region}
output: {every: 0}
