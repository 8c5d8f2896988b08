#set bodies.=a.mass=3
#set gravity.2=-1
time: {step: 0.01, end: 1}
materials:
  m: &m {density: 2000, friction: 0.5, restitution: 0.2, cohesion: 1, compliance: 1e-6}
  n: {<<: *m, rolling_friction: 0.1}
pairs: [{name: p, between: [m, n], friction: 0.2}]
gravity: [0, 0, -9]
bodies:
  - {name: f, shape: {type: plane, normal: [0, 0, 1]}, material: m, drive: {velocity: [0, 0, {sine: {amplitude: 1, frequency: 2}}]}}
  - {name: =a, shape: {type: box, size: [1, 2, 3]}, material: n, orientation: {axis: [1, 0, 0], degrees: 30}, free: [z, rx], group: g}
  - {name: t, shape: {type: tube, radius: [1, 2], height: 1}, material: m, fixed: true, ignore: [g]}
  - name: c
    material: m
    force: [0, 0, {table: [[0, 1], [1, 2]]}]
    inertia: [[2, 0, 0], [0, 2, 0], [0, 0, 2]]
    shape: {type: compound, parts: [{shape: {type: hull, points: [[0, 0, 0], [1, 0, 0], [0, 1, 0], [0, 0, 1]]}}, {shape: {type: capsule, radius: 1, height: 1}, position: [5, 0, 0]}]}
