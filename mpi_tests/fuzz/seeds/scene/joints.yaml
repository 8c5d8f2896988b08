time: {step: 0.01, end: 1}
materials: {m: {density: 1, friction: 0}}
assemblies:
  - name: arm
    bodies:
      - {name: a, shape: {type: cylinder, radius: 1, height: 2}, material: m}
      - {name: b, shape: {type: sphere, radius: 1}, material: m, position: [0, 0, 3]}
    joints:
      - {name: j, type: revolute, bodies: [a, world], point: [0, 0, 1], axis: [0, 1, 0], limits: [-1, 1], motor: {speed: 1}}
      - {name: k, type: distance, bodies: [a, b]}
copies: [{name: c, of: arm, count: [2, 1, 1], spacing: [4, 0, 0], turn: [1, 0, 0, 1]}]
joints: [{name: l, type: prismatic, bodies: [c.0.b, c.1.b], axis: [1, 0, 0], motor: {force: 1}}]
