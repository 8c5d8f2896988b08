# A test rig tows a driven wheel with grousers through gravel at 0.3 m/s, and leaves it free to sink.
# The slip is 1 - 0.3 / (0.15 speed). The drawbar pull is minus the axle's fx in joints.csv.
time: {step: 0.004, end: 3.2}
materials:
  gravel: {density: 2650, friction: 0.6}
  glass: {density: 2500, friction: 0}
bodies:
  - {name: floor, shape: {type: plane, normal: [0, 0, 1]}, material: gravel}
  - {name: front, shape: {type: plane, normal: [-1, 0, 0]}, position: [1.5, 0, 0], material: gravel}
  - {name: back, shape: {type: plane, normal: [1, 0, 0]}, material: gravel}
  - {name: left, shape: {type: plane, normal: [0, -1, 0]}, position: [0, 0.12, 0], material: glass}
  - {name: right, shape: {type: plane, normal: [0, 1, 0]}, position: [0, -0.12, 0], material: glass}
  - {name: rig, shape: {type: box, size: [0.04, 0.04, 0.04]}, position: [0.3, 0, 0.36], material: glass, mass: 8,
     free: [z], drive: {velocity: [{table: [[0.6, 0], [0.8, 0.3]]}, 0, 0]}}
  - name: wheel
    material: gravel
    mass: 2
    position: [0.3, 0, 0.36]
    shape:
      type: compound
      parts:  # each bar stands out on both sides, as two grousers
        - {shape: {type: cylinder, radius: 0.14, height: 0.14}, orientation: {axis: [1, 0, 0], degrees: 90}}
        - {shape: &bar {type: box, size: [0.32, 0.14, 0.005]}}
        - {shape: *bar, orientation: {axis: [0, 1, 0], degrees: 30}}
        - {shape: *bar, orientation: {axis: [0, 1, 0], degrees: 60}}
        - {shape: *bar, orientation: {axis: [0, 1, 0], degrees: 90}}
        - {shape: *bar, orientation: {axis: [0, 1, 0], degrees: 120}}
        - {shape: *bar, orientation: {axis: [0, 1, 0], degrees: 150}}
joints:
  - {name: axle, type: revolute, bodies: [wheel, rig], point: [0.3, 0, 0.36], axis: [0, 1, 0],
     motor: {speed: {table: [[0.6, 0], [0.8, 2.5]]}}}
particles:
  - name: soil
    material: gravel
    shape: {type: sphere, radius: {uniform: [0.011, 0.017]}}
    count: 2600
    region: {type: box, min: [0, -0.12, 0], max: [1.5, 0.12, 0.19]}
output: {every: 0.2}
