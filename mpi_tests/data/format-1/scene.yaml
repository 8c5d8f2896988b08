time:
  step: 0.01
  end: 0.3
gravity: [0, 0, -9.81]
seed: 1
materials:
  rock:
    density: 2000
    friction: 0.5
pairs: []
bodies:
- name: "floor"
  shape:
    type: plane
    normal: [0, 0, 1]
  material: "rock"
  position: [0, 0, 0]
  orientation: [1, 0, 0, 0]
  velocity: [0, 0, 0]
  angular_velocity: [0, 0, 0]
  fixed: true
  log: false
- name: "can"
  shape:
    type: tube
    radius: [0.4, 0.4]
    height: 2
  material: "rock"
  position: [0, 0, 0]
  orientation: [1, 0, 0, 0]
  velocity: [0, 0, 0]
  angular_velocity: [0, 0, 0]
  fixed: true
  log: false
- name: "lid"
  shape:
    type: box
    size: [0.4, 0.4, 0.1]
  material: "rock"
  position: [0, 0, 0.6]
  orientation: [1, 0, 0, 0]
  velocity: [0, 0, 0]
  angular_velocity: [0, 0, 0]
  mass: 32.00000000000001
  fixed: false
  log: true
particles:
- name: "sand"
  material: "rock"
  shape:
    type: sphere
    radius:
      uniform: [0.08, 0.11]
      by: number
  count: 24
  region:
    type: cylinder
    radius: 0.4
    height: 0.5
    position: [0, 0, 0.25]
  velocity: [0, 0, 0]
solver:
  type: "accelerated-gs"
  friction: coulomb
  tolerance: 0.01
  absolute_tolerance: 9.5e-07
  contact_tolerance: 0.09500000000000001
  min_iterations: 50
  max_iterations: 5000
  strict: false
  warm_start: true
  restart_growth: 1.6
output:
  every: 0
  log_every: 1
checkpoint:
  every: 0
  every_wall_seconds: 900
tiles:
  size: 1.9000000000000004
  max_imbalance: 1.1
  rebalance_every: 10
