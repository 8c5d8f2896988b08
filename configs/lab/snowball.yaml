# A ball of sticky grains draws together in flight, and strikes a smooth slope of 45 degrees at 25 m/s.
# At full size: --set particles.snow.count=75000 --set particles.snow.region.radius=2.6 --set bodies.slope.position=[0,0,-4]
time: {step: 0.001, end: 0.2}
materials:
  snow: {density: 1000, friction: 1, cohesion: 500, cohesion_range: 0.005}
  ice: {density: 1000, friction: 0.1}
bodies:
  - {name: slope, shape: {type: plane, normal: [1, 0, 1]}, position: [0, 0, -1.4], material: ice}
particles:
  - {name: snow, material: snow, shape: {type: sphere, radius: 0.05}, count: 1200, velocity: [0, 0, -25],
     region: {type: sphere, radius: 0.68}}
output: {every: 0.2}
