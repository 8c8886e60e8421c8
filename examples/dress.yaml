design:
  meta: {upper: FittedShirt, bottom: SkirtCircle}
  collar: {f_collar: VNeckHalf, width: 0, fc_depth: 0.3, bc_depth: -0.2}
  sleeve: {sleeveless: false, length: 0.2, sleeve_angle: 40}
  flare-skirt: {length: 0.42, suns: 0.6}
